format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/00_basics.ipynb
  - caption: The parts of a recommender
    chapters:
      - file: book/01_ann.ipynb
      - file: book/02_users.ipynb
      - file: book/02_users_lstm.ipynb
      - file: book/03_reduction.ipynb
      - file: book/04_splitting.ipynb
      - file: book/05_sequences.ipynb
      - file: book/06_capstone.ipynb
  - caption: For learners
    chapters:
      - file: docs/setup
      - file: docs/glossary
      - file: docs/notation
      - file: docs/data
      - file: docs/troubleshooting
  - caption: The toolkit
    chapters:
      - file: docs/your-data
      - file: docs/toolkit/sources
      - file: docs/toolkit/ann
      - file: docs/toolkit/users
      - file: docs/toolkit/reduction
      - file: docs/toolkit/splitting
      - file: docs/toolkit/sequences
      - file: docs/api
      - file: docs/benchmarks
  - caption: For instructors and authors
    chapters:
      - file: docs/instructors
      - file: docs/editions
      - file: docs/grading
      - file: docs/authoring
      - file: docs/development
      - file: CHANGELOG
