// The tables. Everything goes in as text.

const MOST_LISTED = 40;

function cell(tag, content) {
  const { text, kind, hint, choose } = content?.text === undefined ? { text: content } : content;
  const made = Object.assign(document.createElement(tag), { textContent: text ?? "" });
  if (kind) made.className = kind;
  if (hint) made.title = hint;
  if (choose) makeChoosable(made, choose);
  return made;
}

function makeChoosable(node, choose) {
  node.tabIndex = 0;
  node.addEventListener("click", choose);
  node.addEventListener("keydown", (event) => event.key === "Enter" && choose());
}

/** Gives the rows under the headings. */
function fill(id, headings, rows) {
  const made = [headings, ...rows].map((contents, index) => {
    const row = document.createElement("tr");
    row.append(...contents.map((content) => cell(index ? "td" : "th", content)));
    return row;
  });
  element(id).replaceChildren(...made);
  return made.slice(1);
}

const verdictCell = (fate) => ({ text: fate.verdict, kind: isHeard(fate) ? "heard" : "missed" });

function listPlays(choose) {
  const end = countUntil(view.shown, view.time, (play) => play.at);
  const listed = view.shown.slice(Math.max(0, end - MOST_LISTED), end).reverse();
  const outcome = (play) => view.player === null
    ? `${play.fates.filter(isHeard).length} of ${play.fates.length}`
    : verdictCell(fateOf(play, view.player));
  const rows = listed.map((play) => [play.at.toFixed(3), play.title, outcome(play)]);
  const heading = view.player === null ? "Heard by" : players[view.player].name;
  for (const [index, row] of fill("plays", ["Time", "Play", heading], rows).entries()) {
    row.className = listed[index] === view.play ? "chosen" : "";
    makeChoosable(row, () => choose(listed[index]));
  }
  tellPlay(view.play ?? listed[0]);
}

function tellPlay(play) {
  element("title").textContent = play ? `${play.at.toFixed(3)} s: ${play.title}` : "Nothing has played yet";
  element("cause").textContent = play?.cause ?? "";
  const rows = (play?.fates ?? []).map((fate) => {
    const late = isHeard(fate) && `${Math.max(0, Math.round((fate.spans[0][0] - play.at) * 1000))} ms`;
    const route = rowAt(fate.routes, Math.max(view.time, fate.spans[0]?.[0] ?? 0)) ?? fate.routes[0];
    return [
      players[fate.player].name,
      verdictCell(fate),
      fate.offset > 0 ? `${fate.offset} s in` : late || "",
      isHeard(fate) ? `${fate.level} dB` : "",
      fate.distance == null ? (isHeard(fate) ? "flat" : "") : `${fate.distance} m`,
      [texts[route?.[1]], fate.cut && `cut: ${fate.cut}`].filter(Boolean).join("; "),
    ];
  });
  fill("fates", ["Player", "Outcome", "Late by", "Level", "Distance", "Way"], rows);
}

/** How often each verdict was given, most often first. */
function tally(fates) {
  const counts = new Map();
  fates.forEach(({ verdict }) => counts.set(verdict, (counts.get(verdict) ?? 0) + 1));
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function listTotals(cues, filter) {
  const fates = new Map(cues.map((cue) => [cue, players.map(() => [])]));
  plays.forEach((play) => play.fates.forEach((fate) => fates.get(play.cue)[fate.player].push(fate)));
  const rows = cues.map((cue) => [
    { text: cue, choose: () => filter(null, cue) },
    ...fates.get(cue).map((own, player) => own.length === 0 ? "" : {
      text: `${own.filter(isHeard).length}/${own.length}`,
      kind: own.every(isHeard) ? "heard" : own.some(isHeard) ? "" : "missed",
      hint: tally(own).map(([verdict, count]) => `${count} ${verdict}`).join("\n"),
      choose: () => filter(player, cue),
    }),
  ]);
  fill("totals", ["Cue", ...players.map((player) => player.name)], rows);
}

function listReasons() {
  const fates = view.shown.flatMap((play) => view.player === null ? play.fates : [fateOf(play, view.player)]);
  element("whose").textContent = `Reasons: ${view.cue ?? "every cue"}, for ${players[view.player]?.name ?? "everybody"}`;
  fill("reasons", ["Times", "Outcome"], tally(fates).map(([verdict, count]) => [count, verdict]));
}
