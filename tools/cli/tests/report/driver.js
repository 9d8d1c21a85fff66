// Works the report's controls, and leaves what it finds in the page.
addEventListener("DOMContentLoaded", () => {
  const rows = (id) => [...element(id).rows].map((row) => [...row.cells].map((it) => it.textContent));
  const pixels = (id, matches) => {
    const { width, height } = element(id);
    const { data } = element(id).getContext("2d").getImageData(0, 0, width, height);
    return data.filter((_, at) => at % 4 === 0 && matches(...data.slice(at, at + 4))).length;
  };
  const lookAt = (time) => {
    element("time").value = time;
    element("time").dispatchEvent(new Event("input"));
    draw();
    const red = pixels("map", (red, green, blue) => red === 255 && green === 107 && blue === 107);
    return { plays: rows("plays").length, guard: rows("fates")[2], red };
  };
  element("totals").rows[1].cells[2].click();
  element("run").click();
  element("run").click();
  const energy = (side, from, to) => {
    const samples = speaker.buffer.getChannelData(side);
    const { sampleRate } = speaker.buffer;
    return samples.subarray(from * sampleRate, to * sampleRate).reduce((sum, it) => sum + it * it, 0);
  };
  const found = {
    injected: [document.images.length, document.title],
    warnings: element("warnings").children.length,
    totals: rows("totals"),
    reasons: rows("reasons"),
    shut: lookAt(0.5),
    open: lookAt(2.7),
    charted: pixels("bytes", (red, green, blue, alpha) => alpha > 100 && red > green + 60),
    energy: [energy(0, 0, 2.5), energy(0, 2.5, 2.9), energy(1, 2.5, 2.9)],
  };
  const textContent = JSON.stringify(found).replaceAll("<", "\\u003c");
  document.body.append(Object.assign(document.createElement("script"), { id: "found", type: "text/plain", textContent }));
});
