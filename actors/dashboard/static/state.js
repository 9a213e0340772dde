// All that the page knows, as the packets have told it.

const MAX_EVENTS = 2000;

export const state = {};

function reset(hello) {
  Object.assign(state, { hello, topics: {}, events: [], t: 0, camera: null, picture: null, protoObjects: [] });
  Object.assign(state, { moving: null, map: null, layers: {}, sounds: new Map(), steers: false, shown: [] });
}
reset({ source: "", cues: [], colors: {} });

export function take(packet) {
  if (packet.hello) reset(packet.hello);
  Object.assign(state.topics, packet.topics);
  state.steers = packet.steers;
  state.events = [...state.events, ...packet.events].slice(-MAX_EVENTS);
  for (const message of [...Object.values(packet.topics), ...packet.events]) state.t = Math.max(state.t, message.t ?? 0);
  for (const source of packet.topics.sound?.sources ?? []) {
    if (source.azimuth_deg !== null) state.sounds.set(source.id, { ...source, t: packet.topics.sound.t });
  }
  if (packet.camera) state.moving = packet.parts.moving;
  if (packet.proto_objects) state.protoObjects = packet.proto_objects;
  if (packet.map) Object.assign(state, { map: packet.map, layers: packet.parts });
}

export const people = () => state.topics.people?.people ?? [];
export const objects = () => state.topics.objects?.objects ?? [];
export const events = (topic) => state.events.filter((event) => event.topic === topic);

export function nameOf(id, word = "person") {
  const known = [...people(), ...objects(), ...(state.map?.things ?? [])].find((each) => each.id === id);
  return known?.name ?? `${known?.color ?? word} ${id}`;
}
