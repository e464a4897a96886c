// Every label that the browser draws outside its figure or over another, and a page wider than its window.
(() => {
  const faults = [];
  for (const svg of [...document.querySelectorAll("svg")].filter((svg) => svg.checkVisibility())) {
    const frame = svg.getBoundingClientRect();
    // A text's box includes the font's line gap, which holds no ink.
    const labels = [...svg.querySelectorAll("text")].map((text) => {
      const box = text.getBoundingClientRect();
      const [x, y] = text.hasAttribute("transform") ? [0.1 * box.width, 0] : [0, 0.1 * box.height];
      return { text: text.textContent, left: box.left + x, right: box.right - x, top: box.top + y, bottom: box.bottom - y };
    });
    labels.forEach((a, index) => {
      if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom) {
        faults.push(`${svg.ariaLabel}: "${a.text}" is clipped`);
      }
      for (const b of labels.slice(0, index)) {
        if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) {
          faults.push(`${svg.ariaLabel}: "${a.text}" overlaps "${b.text}"`);
        }
      }
    });
  }
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) {
    faults.push("the page scrolls sideways");
  }
  return faults;
})();
