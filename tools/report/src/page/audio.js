// What a player heard. Each recording is IMA ADPCM with one byte a stereo frame, and is unpacked
// when it is first wanted.

const STEPS = [
  7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73,
  80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494,
  544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499,
  2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487,
  12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];
const STEP_CHANGES = [-1, -1, -1, -1, 2, 4, 6, 8];

const speaker = { context: null, source: null, unpacked: null, buffer: null };

/** The chosen player's recording, or with nobody chosen, the first. */
function chosenRecording() {
  return data.recordings.find(({ player }) => view.player === null || player === view.player);
}

function unpack(recording) {
  const bytes = atob(element(`recording-${data.recordings.indexOf(recording)}`).textContent);
  const length = Math.max(1, bytes.length);
  const buffer = new AudioBuffer({ numberOfChannels: 2, length, sampleRate: recording.rate });
  for (const side of [0, 1]) {
    const samples = buffer.getChannelData(side);
    for (let frame = 0, value = 0, index = 0; frame < bytes.length; frame++) {
      const code = (bytes.charCodeAt(frame) >> (4 * side)) & 15;
      const step = STEPS[index];
      const change = (step >> 3) + (code & 4 ? step : 0) + (code & 2 ? step >> 1 : 0) + (code & 1 ? step >> 2 : 0);
      value = Math.max(-32768, Math.min(32767, code & 8 ? value - change : value + change));
      index = Math.max(0, Math.min(STEPS.length - 1, index + STEP_CHANGES[code & 7]));
      samples[frame] = value / 32768;
    }
  }
  return buffer;
}

function stopSound() {
  speaker.source?.stop();
  speaker.source = null;
}

function startSound() {
  stopSound();
  const recording = chosenRecording();
  if (!recording || document.readyState === "loading") return;
  if (speaker.unpacked !== recording) Object.assign(speaker, { unpacked: recording, buffer: unpack(recording) });
  const context = (speaker.context ??= new AudioContext());
  const offset = view.time - recording.start;
  speaker.source = new AudioBufferSourceNode(context, { buffer: speaker.buffer });
  speaker.source.connect(context.destination);
  speaker.source.start(context.currentTime + Math.max(0, -offset), Math.max(0, offset));
}
