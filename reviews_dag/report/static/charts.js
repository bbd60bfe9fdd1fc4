// Draws the Vega-Lite charts. Expressions are interpreted, so no code is generated from a spec.

async function drawChart(container, { title, ...spec }) {
  const fitted = { ...spec, description: title, autosize: { type: "fit-x", contains: "padding" } };
  const drawn = await vegaEmbed(container, fitted, { actions: false, ast: true, renderer: "svg" });
  container.classList.add("drawn");
  return drawn;
}

// One at a time and from the top, so that the page answers while the later ones are drawn.
(async () => {
  for (const script of document.querySelectorAll(".chart > script")) {
    await new Promise((resume) => setTimeout(resume));
    await drawChart(script.parentElement, JSON.parse(script.textContent)).catch(console.error);
  }
})();
