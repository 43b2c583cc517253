// On a narrow screen the contents are a drawer, which the theme leaves open over the chosen section.
document.addEventListener("click", (event) => {
  event.target.closest("a[href]")?.closest("dialog[id$='sidebar-modal']")?.close();
});
