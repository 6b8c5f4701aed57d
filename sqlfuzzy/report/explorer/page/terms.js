// The gallery of terms. It may have hundreds of charts, so each is drawn as it comes near the window.
builders.set("terms", () => {
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      draw(target, data.charts.terms[target.dataset.figure].spec);
    }
  }, { rootMargin: "600px" });
  for (const node of document.querySelectorAll("[data-figure]")) observer.observe(node);
});
