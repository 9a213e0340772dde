// A map of each feature, over a slider for its weight. As in the model, a proto-object is a blob about its centre.

import { $, TEXT, circle, element, raster, setText, surface, wrap } from "./dom.js";
import { people, state } from "./state.js";
import { command, settled, touch } from "./steering.js";

const FEATURES = {
  color_contrast: "Colour",
  intensity: "Intensity",
  color_bias: "Colour bias",
  orientation: "Orientation",
  motion: "Motion",
  faces: "Faces",
  sound: "Sound",
};
const GLOW = [255, 190, 70];
const MOTION_SIZE = [64, 48];
const MAX_WEIGHT = 10;
const SEND_MS = 100;

let unsent = null;

function setWeight(feature, weight) {
  if (!unsent) {
    setTimeout(() => {
      command("set_weights", unsent);
      unsent = null;
    }, SEND_MS);
  }
  unsent = { ...unsent, [feature]: weight };
}

const tiles = Object.entries(FEATURES).map(([feature, name]) => {
  const canvas = element("canvas", { role: "img", ariaLabel: `${name} map` });
  const share = element("output", { ariaLive: "off", title: "Its share of the attentional set now in force" });
  const slider = element("input", { type: "range", id: `weight-${feature}`, min: 0, max: MAX_WEIGHT, step: 0.1 });
  slider.ariaLabel = `${name} weight`;
  slider.oninput = () => {
    touch(slider);
    setWeight(feature, slider.valueAsNumber);
  };
  $("features").append(element("div", {}, canvas, element("div", { className: "name" }, name, share), slider));
  return { feature, canvas, share, slider };
});

const sum = element("canvas", { role: "img", ariaLabel: "Saliency map" });
const bias = element("input", { type: "text", id: "bias", ariaLabel: "Bias colour", title: "The colour to favour" });
bias.onchange = () => command("set_weights", { bias_color: bias.value });
$("features").append(element("div", {}, sum, element("label", { htmlFor: "bias" }, "Sum, with bias to"), bias));

function blobs(feature) {
  if (feature === "faces") return people().filter(({ box }) => box).map(({ box }) => [box, 1]);
  return state.protoObjects.map((each) => [each.box, each[feature] ?? 0]);
}

function backdrop(canvas, dimmed = true) {
  const sheet = surface(canvas), { pen, width, height } = sheet;
  pen.globalAlpha = 0.16;
  if (dimmed && state.picture) pen.drawImage(state.picture, 0, 0, width, height);
  Object.assign(pen, { globalAlpha: 1, globalCompositeOperation: "lighter" });
  return sheet;
}

function glow({ pen, width, height }, found) {
  const [across, down] = state.camera?.size ?? [1, 1];
  for (const [[x, y, w, h], strength] of found.filter(([, strength]) => strength > 0.01)) {
    pen.save();
    pen.translate(((x + w / 2) * width) / across, ((y + h / 2) * height) / down);
    pen.scale(3 + (w * width) / across, 3 + (h * height) / down);
    pen.fillStyle = pen.createRadialGradient(0, 0, 0, 0, 0, 1);
    for (const [at, level] of [[0, 1], [0.4, 0.6], [1, 0]]) pen.fillStyle.addColorStop(at, `rgb(${GLOW}, ${level * strength})`);
    pen.fillRect(-1, -1, 2, 2);
    pen.restore();
  }
}

/** From above, with ahead at the top, since a sound has only an azimuth. */
function compass({ pen, width, height }) {
  const x = width / 2, y = height / 2, radius = height * 0.42, layer = state.layers.sound ?? [];
  const spoke = (azimuth, from, to, color) => {
    const [right, down] = [-Math.sin((azimuth * Math.PI) / 180), -Math.cos((azimuth * Math.PI) / 180)];
    pen.beginPath();
    pen.moveTo(x + right * from, y + down * from);
    pen.lineTo(x + right * to, y + down * to);
    Object.assign(pen, { strokeStyle: color, lineWidth: 2 }).stroke();
  };
  circle(pen, x, y, radius);
  Object.assign(pen, { strokeStyle: `${TEXT}30` }).stroke();
  spoke(state.topics.gaze?.pan_deg ?? 0, 0, radius * 0.4, TEXT);
  layer.forEach((level, column) => {
    if (level) spoke(wrap(((column + 0.5) * 360) / layer.length - 180), radius * 0.45, radius, `rgb(${GLOW}, ${level / 160})`);
  });
}

export function drawFeatures() {
  const { given, shares } = state.topics.weights ?? {};
  for (const { feature, canvas, share, slider } of tiles) {
    const sheet = backdrop(canvas, feature !== "sound"), moving = state.moving;
    if (feature === "sound") compass(sheet);
    else if (feature !== "motion") glow(sheet, blobs(feature));
    else if (moving) sheet.pen.drawImage(raster(...MOTION_SIZE, (cell) => [...GLOW, moving[cell]]), 0, 0, sheet.width, sheet.height);
    setText(share, shares?.[feature] === undefined ? "" : `${Math.round(100 * shares[feature])}%`);
    slider.hidden = !given;
    if (given && settled(slider)) Object.assign(slider, { max: Math.max(slider.max, given[feature]), value: given[feature] });
  }
  const weighted = Object.keys(FEATURES).flatMap((each) => blobs(each).map(([box, level]) => [box, 2 * level * (shares?.[each] ?? 0.15)]));
  glow(backdrop(sum), weighted);
  if (given && document.activeElement !== bias) bias.value = given.bias_color;
}
