// The match, and what is being looked at.

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const { players, texts } = data;

const ranges = new Map(data.cues.map(([name, , range]) => [name, range]));
const tracks = new Map(Object.entries(data.emitters));

/** A sound that nobody heard stays on the map for this many seconds. */
const BRIEF = 0.4;

const plays = data.plays.map(([at, cue, title, cause, place, emitter, rows]) => {
  const fates = rows.map(([player, verdict, distance, spans, level, offset, routes, cut]) => ({
    player, distance, level, offset,
    verdict: texts[verdict],
    spans: (spans ?? []).map(([from, to]) => [from, to ?? Infinity]),
    routes: routes ?? [],
    cut: texts[cut],
  }));
  const until = fates.reduce((last, fate) => Math.max(last, fate.spans.at(-1)?.[1] ?? last), at + BRIEF);
  return { at, until, cue: texts[cue], title, cause: texts[cause], place, emitter, fates };
});

/** `player` is an index, and `shown` holds the plays that pass the two filters. */
const view = { time: data.start, player: null, cue: null, play: null, shown: plays };

const isHeard = (fate) => fate.spans.length > 0;
const fateOf = (play, player) => play.fates.find((fate) => fate.player === player);

/** How many rows have a time of at most `time`. */
function countUntil(rows, time, timeOf = (row) => row[0]) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(rows[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const rowAt = (rows, time) => rows[countUntil(rows, time) - 1];

function colourOf(player) {
  return `hsl(${(player * 137.5 + 205) % 360} 70% 65%)`;
}

/** Sizes a canvas to its box, and clears it. */
function begin(canvas) {
  const [width, height, scale] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
  [canvas.width, canvas.height] = [width * scale, height * scale];
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  pen.font = "12px system-ui, sans-serif";
  return { pen, width, height };
}
