// Each player's bandwidth and voices over the whole match.

/** A total that falls is a new connection's. */
function rates(totals) {
  const steps = totals.slice(1).map(([time, total], index) => {
    const [before, was] = totals[index];
    return [time, (total - was) / (time - before)];
  });
  return steps.filter(([, rate]) => rate >= 0 && Number.isFinite(rate));
}

const charts = [
  { id: "bytes", lines: players.map((player) => rates(player.bytes)) },
  { id: "voices", lines: players.map((player) => player.voices) },
];

const shareAt = (time) => (time - data.start) / (data.end - data.start || 1);

/** Draws the lines, which change only with the chosen player. */
function plotCharts() {
  for (const chart of charts) {
    const { pen, width, height } = begin(element(chart.id));
    const top = chart.lines.flat().reduce((most, [, value]) => Math.max(most, value), 1);
    for (const [player, line] of chart.lines.entries()) {
      pen.globalAlpha = view.player === null ? 0.7 : view.player === player ? 1 : 0.12;
      pen.strokeStyle = colourOf(player);
      pen.beginPath();
      line.forEach(([time, value]) => pen.lineTo(shareAt(time) * width, height - 2 - (value / top) * (height - 22)));
      pen.stroke();
    }
    pen.globalAlpha = 1;
    pen.fillStyle = "#9aa5b4";
    pen.fillText(`peak ${Math.round(top).toLocaleString("en")}`, 6, 14);
    chart.plot = pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
  }
}

function drawCharts() {
  for (const { id, lines, plot } of charts) {
    const [pen, width] = [element(id).getContext("2d"), element(id).clientWidth];
    pen.putImageData(plot, 0, 0);
    pen.fillStyle = "#e4e9f0";
    pen.fillRect(shareAt(view.time) * width, 18, 1, element(id).clientHeight);
    const value = rowAt(lines[view.player] ?? [], view.time)?.[1];
    if (value !== undefined) pen.fillText(`now ${Math.round(value).toLocaleString("en")}`, 110, 14);
  }
}

function watchCharts(seek) {
  for (const { id } of charts) {
    element(id).addEventListener("click", (event) => {
      seek(data.start + (event.offsetX / element(id).clientWidth) * (data.end - data.start));
    });
  }
}
