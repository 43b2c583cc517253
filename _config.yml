title: Recommender systems, hands on
author: The course's authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, ".*", course_utils, tests, benchmarks, "**.ipynb_checkpoints"]

execute:
  execute_notebooks: cache
  run_in_temp: true
  timeout: 900

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  favicon: book/_static/favicon.svg

sphinx:
  extra_extensions:
    - course_utils.publishing.sphinx_extension
    - course_utils.publishing.code_lines
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  recursive_update: true
  config:
    language: en
    default_role: code
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_ivar: true
    myst_heading_anchors: 3
    nb_execution_show_tb: true
    nb_merge_streams: true
    # Unset, the theme logs an error on a reader's first visit.
    html_context: {default_mode: auto}
    html_static_path: [book/_static]
    html_css_files: [course.css, fit.css]
    html_js_files: [drawer.js, tables.js, quiz.js]
    # The learner's notebooks are published instead of the pages' sources.
    html_copy_source: false
    # Served with the site, so that maths needs no CDN.
    mathjax_path: mathjax/tex-svg-full.js
    mathjax3_config:
      options:
        enableMenu: false
    html_theme_options:
      # Otherwise the page has two search boxes, and the menu does not open on a phone.
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
