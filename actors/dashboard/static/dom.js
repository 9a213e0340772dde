// Elements and canvases. Whatever comes from the daemon goes in as text, never as markup.

export const $ = (id) => document.getElementById(id);
export const INK = "#0c1017", TEXT = "#e9eef6", MUTED = "#9aa8bd", LINE = "#344056";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function dot(color) {
  const made = element("span", { className: "dot" });
  made.style.background = color;
  return made;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Keeps one child for each key, so that a button holds its focus while the list changes around it. */
export function keep(list, items, keyOf, make, update = () => {}) {
  const children = new Map([...list.children].map((child) => [child.dataset.key, child]));
  for (const item of items) {
    const key = String(keyOf(item));
    const child = children.get(key) ?? list.appendChild(make(item));
    child.dataset.key = key;
    children.delete(key);
    update(child, item);
  }
  children.forEach((child) => child.remove());
}

/** A cleared context that draws in CSS pixels, sharp on any screen. */
export function surface(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight, ratio = Math.min(devicePixelRatio, 2);
  const across = Math.round(width * ratio), down = Math.round(height * ratio);
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(ratio, ratio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
  return { pen, width, height };
}

export function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** A layer of bytes as a picture, in the red, green, blue and alpha that `paint` gives each cell. */
export function raster(width, height, paint) {
  const pixels = new ImageData(width, height);
  for (let cell = 0; cell < width * height; cell++) pixels.data.set(paint(cell), 4 * cell);
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

/** Where an event fell on its element, as shares of the width and height. */
export function shares(event) {
  const box = event.currentTarget.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const wrap = (degrees) => ((((degrees + 180) % 360) + 360) % 360) - 180;
export const words = (name) => String(name).replaceAll("_", " ");
