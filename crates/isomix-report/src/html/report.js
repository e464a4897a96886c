// An SVG file is the figure on the page with the page's font put inside it.
for (const link of document.querySelectorAll("a.svg")) {
  link.addEventListener("click", () => {
    const svg = link.closest("figure").querySelector("svg").cloneNode(true);
    const style = document.createElementNS(svg.namespaceURI, "style");
    style.textContent = document.getElementById("font").textContent;
    svg.prepend(style);
    link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
  });
}
