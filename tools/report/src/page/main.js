// The controls.

const cues = [...new Set(plays.map((play) => play.cue))].sort();
/** While it plays: the match's time, less the page's. */
let lead = null;
let isDue = false;

function draw() {
  element("time").value = view.time;
  element("clock").textContent = `${view.time.toFixed(2)} s`;
  drawMap();
  drawCharts();
  listPlays(choosePlay);
}

/** Draws once at the next frame, however much has changed. */
function redraw() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    if (lead !== null) {
      view.time = Math.min(data.end, lead + performance.now() / 1000);
      if (view.time === data.end) run(false);
      redraw();
    }
    draw();
  });
}

function run(isOn) {
  element("run").textContent = isOn ? "Pause" : "Play";
  if (isOn) startSound();
  else stopSound();
  lead = isOn ? view.time - performance.now() / 1000 : null;
  redraw();
}

function seek(time) {
  Object.assign(view, { time, play: null });
  run(lead !== null);
}

function choosePlay(play) {
  view.play = play === view.play ? null : play;
  run(false);
}

function filter(player, cue) {
  const shown = plays.filter((play) => (cue === null || play.cue === cue) && (player === null || fateOf(play, player)));
  Object.assign(view, { player, cue, shown, play: null });
  if (shown.length > 0 && view.time < shown[0].at && cue !== null) view.time = shown[0].at;
  element("player").selectedIndex = player === null ? 0 : player + 1;
  element("cue").selectedIndex = cues.indexOf(cue) + 1;
  const ears = players[chosenRecording()?.player];
  element("listening").textContent = ears ? `with the sound of ${ears.name}` : "with no sound";
  plotCharts();
  listReasons();
  run(lead !== null);
}

function offer(id, everything, names) {
  element(id).append(...[everything, ...names].map((name) => new Option(name)));
  element(id).addEventListener("change", () => {
    const player = element("player").selectedIndex - 1;
    filter(player < 0 ? null : player, cues[element("cue").selectedIndex - 1] ?? null);
  });
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
element("summary").textContent =
  `${count(players.length, "player")}, ${count(plays.length, "play")}, ${(data.end - data.start).toFixed(1)} s`;
element("warnings").append(...data.warnings.map((warning) => cell("li", warning)));
offer("player", "everybody", players.map((player) => player.name));
offer("cue", "every cue", cues);
Object.assign(element("time"), { min: data.start, max: data.end });
element("time").addEventListener("input", () => seek(element("time").valueAsNumber));
element("run").addEventListener("click", () => {
  if (lead === null && view.time >= data.end) view.time = data.start;
  view.play = null;
  run(lead === null);
});
addEventListener("resize", () => {
  plotCharts();
  redraw();
});
watchMap(redraw);
watchCharts(seek);
listTotals(cues, filter);
fitMap();
view.time = Math.max(data.start, plays[0]?.at ?? data.start);
filter(null, null);
draw();
