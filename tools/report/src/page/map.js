// The match from above, at one moment.

/** More sounds than this at once would only be a blur. */
const MOST_DRAWN = 200;

const camera = { x: 0, z: 0, across: 1 };
/** The level as it was last drawn, since its walls are many and seldom move. */
const backdrop = { canvas: document.createElement("canvas"), key: "" };

function fitMap() {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  const hold = ([x, z]) => {
    box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], z), Math.max(box[2], x), Math.max(box[3], z));
  };
  players.forEach(({ track }) => track.forEach(([, ear]) => ear && hold(ear)));
  plays.forEach(({ place }) => place && hold(place));
  data.scenery.forEach(({ plan }) => plan?.rooms.forEach((room) => room.corners.forEach(hold)));
  if (box[0] > box[2]) hold([0, 0]);
  const shape = element("map").clientWidth / element("map").clientHeight;
  const across = Math.max(box[2] - box[0], (box[3] - box[1]) * shape, 20) * 1.15;
  Object.assign(camera, { x: (box[0] + box[2]) / 2, z: (box[1] + box[3]) / 2, across });
}

/** Each world's plan at a time, and how far open its portals are. */
function sceneryAt(time) {
  const worlds = new Map();
  for (const [index, note] of data.scenery.entries()) {
    if (note.time_s > time && worlds.size > 0) break;
    if (note.plan) worlds.set(note.world, { index, plan: note.plan, open: new Map() });
    else worlds.get(note.world)?.open.set(note.name, note.open);
  }
  return [...worlds.values()];
}

function drawMap() {
  const { pen, width, height } = begin(element("map"));
  const scale = width / camera.across;
  const screen = ([x, z]) => [(x - camera.x) * scale + width / 2, (z - camera.z) * scale + height / 2];
  const trace = (points, on = pen) => {
    points.forEach((point, index) => (index ? on.lineTo(...screen(point)) : on.moveTo(...screen(point))));
  };
  const stroke = (colour, lineWidth, dashes, path) => {
    Object.assign(pen, { strokeStyle: colour, lineWidth });
    pen.setLineDash(dashes);
    pen.beginPath();
    path();
    pen.stroke();
  };
  const dot = (point, radius, colour, label) => {
    const [x, y] = screen(point);
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.fillText(label, x + radius + 3, y + (radius > 4 ? -6 : 13));
  };

  const worlds = sceneryAt(view.time);
  const key = JSON.stringify([camera, width, height, worlds.map((world) => world.index)]);
  if (backdrop.key !== key) {
    backdrop.key = key;
    drawLevel(worlds, screen, trace);
  }
  pen.drawImage(backdrop.canvas, 0, 0, width, height);
  for (const { plan, open } of worlds) {
    for (const portal of plan.portals) {
      const isOpen = (open.get(portal.name) ?? portal.open) > 0;
      stroke(isOpen ? "#63b3ff" : "#ff6b6b", 4, isOpen ? [2, 3] : [], () => trace(portal.ends));
    }
  }

  const ears = players.map(({ track }) => rowAt(track, view.time)?.[1]);
  const begun = view.shown.slice(0, countUntil(view.shown, view.time, (play) => play.at));
  const sounding = begun.filter((play) => play.place && view.time < play.until).slice(-MOST_DRAWN);
  for (const play of new Set(view.play?.place ? [...sounding, view.play] : sounding)) {
    const isChosen = play === view.play;
    const isLong = play.until - play.at > 2;
    const place = (isLong && rowAt(tracks.get(play.emitter) ?? [], view.time)?.[1]) || play.place;
    pen.globalAlpha = isChosen || !view.play ? 1 : 0.3;
    stroke("#f5d76e44", 1, [], () => pen.arc(...screen(place), (ranges.get(play.cue) ?? 0) * scale, 0, 2 * Math.PI));
    for (const fate of play.fates) {
      const ear = ears[fate.player];
      if (!ear || !(isChosen || fate.player === view.player || players.length <= 4)) continue;
      const turns = (rowAt(fate.routes, view.time) ?? fate.routes[0])?.[2].slice(1, -1) ?? [];
      const isOn = isLong ? fate.spans.some(([from, to]) => from <= view.time && view.time < to) : isHeard(fate);
      stroke(isOn ? "#5fd38d" : "#f0a35e77", 1.5, isOn ? [] : [4, 5], () => trace([place, ...turns, ear]));
    }
    dot(place, 3, "#f5d76e", play.cue);
  }
  pen.globalAlpha = 1;
  for (const [player, ear] of ears.entries()) {
    if (!ear) continue;
    const [x, z, yaw] = [ear[0], ear[1], (ear[2] * Math.PI) / 180];
    const ahead = [x - (Math.sin(yaw) * 14) / scale, z - (Math.cos(yaw) * 14) / scale];
    stroke(colourOf(player), 2, [], () => trace([ear, ahead]));
    dot(ear, player === view.player ? 8 : 5, colourOf(player), players[player].name);
  }
  const metres = 10 ** Math.floor(Math.log10(camera.across / 4));
  pen.fillStyle = "#9aa5b4";
  pen.fillRect(12, height - 12, metres * scale, 2);
  pen.fillText(`${metres} m`, 12, height - 18);
}

function drawLevel(worlds, screen, trace) {
  [backdrop.canvas.width, backdrop.canvas.height] = [element("map").width, element("map").height];
  const pen = backdrop.canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  for (const { plan } of worlds) {
    pen.strokeStyle = "#46505f";
    for (const wall of plan.walls) {
      pen.beginPath();
      trace(wall, pen);
      pen.stroke();
    }
    for (const { name, corners } of plan.rooms.filter((room) => room.corners.length > 0)) {
      Object.assign(pen, { strokeStyle: "#8391a5", fillStyle: "#8391a514" });
      pen.beginPath();
      trace([...corners, corners[0]], pen);
      pen.fill();
      pen.stroke();
      const [x, y] = screen(corners[0]);
      pen.fillStyle = "#8391a5";
      pen.fillText(name, x + 5, y + 15);
    }
  }
}

function watchMap(redraw) {
  const canvas = element("map");
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const [factor, perPixel] = [Math.exp(event.deltaY / 500), camera.across / canvas.clientWidth];
    camera.x += (event.offsetX - canvas.clientWidth / 2) * perPixel * (1 - factor);
    camera.z += (event.offsetY - canvas.clientHeight / 2) * perPixel * (1 - factor);
    camera.across *= factor;
    redraw();
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    camera.x -= (event.movementX * camera.across) / canvas.clientWidth;
    camera.z -= (event.movementY * camera.across) / canvas.clientWidth;
    redraw();
  });
  canvas.addEventListener("dblclick", () => {
    fitMap();
    redraw();
  });
}
