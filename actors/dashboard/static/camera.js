// The camera's picture, with the marks that the daemon has placed on it.

import { $, INK, circle, clamp, element, shares, surface } from "./dom.js";
import { state } from "./state.js";
import { ask, lookAt, lookAtId } from "./steering.js";

const LAYERS = {
  person: "people",
  eye_contact: "eye contact",
  gaze: "gaze",
  pointing: "pointing",
  object: "objects",
  proto: "proto-objects",
  fixation: "fixation",
};
const PROTO_COLOR = "#c3a6ff";
const TAG_PX = 16, BARB_PX = 10;
const TIMES_KEPT = 30;

const off = new Set();
let waiting = null, decoding = false;

const colorOf = (kind) => state.hello.colors[kind] ?? PROTO_COLOR;

export function drawLegend() {
  const choice = ([kind, name]) => {
    const box = element("input", { type: "checkbox", checked: !off.has(kind) });
    box.style.accentColor = colorOf(kind);
    box.onchange = () => (box.checked ? off.delete(kind) : off.add(kind));
    return element("label", {}, box, name);
  };
  $("layers").replaceChildren(...Object.entries(LAYERS).map(choice));
}

/** A browser that cannot keep up skips to the newest picture. */
export async function showCamera(camera, jpeg) {
  waiting = { camera, jpeg };
  if (decoding) return;
  decoding = true;
  try {
    while (waiting) {
      const next = waiting;
      waiting = null;
      const picture = next.jpeg ? await createImageBitmap(new Blob([next.jpeg], { type: "image/jpeg" })) : null;
      state.picture?.close();
      Object.assign(state, { camera: next.camera, picture });
      draw();
      const shown = { unix: Date.now() / 1000, capturedUnix: next.camera.t_unix };
      state.shown = [...state.shown, shown].slice(-TIMES_KEPT);
      $("camera").dispatchEvent(new CustomEvent("shown", { detail: shown }));
    }
  } finally {
    decoding = false;
  }
}

function draw() {
  const { size, marks } = state.camera;
  $("camera").style.setProperty("--aspect", size[0] / size[1]);
  const { pen, width, height } = surface($("camera"));
  if (state.picture) pen.drawImage(state.picture, 0, 0, width, height);
  const protos = state.protoObjects.map(({ box }) => ({ kind: "proto", shape: "box", at: box }));
  for (const mark of [...protos, ...marks].filter(({ kind }) => !off.has(kind))) {
    const at = mark.at.map((value) => (value * width) / size[0]), faint = mark.kind === "proto";
    pen.setLineDash(faint ? [3, 3] : []);
    SHAPES[mark.shape](pen, ...at);
    // A dark edge keeps a mark readable on any ground.
    for (const [color, lineWidth] of [[`${INK}70`, faint ? 2 : 4], [colorOf(mark.kind), faint ? 1 : 2]]) {
      Object.assign(pen, { strokeStyle: color, lineWidth }).stroke();
    }
    if (mark.label) tag(pen, mark.label, at[0] - 1, at[1] - 2, colorOf(mark.kind), width);
  }
}

const SHAPES = {
  box(pen, x, y, w, h) {
    pen.beginPath();
    pen.roundRect(x, y, w, h, 3);
  },
  ring: circle,
  arrow(pen, x, y, tipX, tipY) {
    const back = Math.atan2(y - tipY, x - tipX);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(tipX, tipY);
    for (const angle of [back - 0.45, back + 0.45]) {
      pen.moveTo(tipX, tipY);
      pen.lineTo(tipX + BARB_PX * Math.cos(angle), tipY + BARB_PX * Math.sin(angle));
    }
  },
};

function tag(pen, text, left, bottom, color, room) {
  const width = Math.min(pen.measureText(text).width + 8, room);
  const x = clamp(left, 0, room - width), y = Math.max(bottom - TAG_PX, 0);
  SHAPES.box(pen, x, y, width, TAG_PX);
  Object.assign(pen, { fillStyle: color }).fill();
  Object.assign(pen, { fillStyle: INK }).fillText(text, x + 4, y + TAG_PX / 2 + 1, width - 8);
}

$("camera").onclick = async (event) => {
  if (!state.camera || !state.steers) return;
  const { t, size, marks } = state.camera, [x, y] = shares(event).map((share, axis) => share * size[axis]);
  const holds = ([left, top, w, h]) => x >= left && x <= left + w && y >= top && y <= top + h;
  const hit = marks.findLast((mark) => mark.id !== null && !off.has(mark.kind) && holds(mark.at));
  if (hit) return lookAtId(hit.id);
  const reply = await ask("direction", { t, x, y });
  if (reply.ok) lookAt(reply.azimuth_deg, reply.elevation_deg);
};
