// The connection to the daemon: one stream of packets down, and requests up.

const RETRY_MS = 1000;
const SILENCE_MS = 5000;

// A token in the address is moved out of sight, and kept for this tab only.
const given = /[#?&]token=([^&#]+)/.exec(location.href);
if (given) {
  sessionStorage.token = given[1].replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  history.replaceState(null, "", location.pathname);
}

const credentials = () => (sessionStorage.token ? { authorization: `Bearer ${encodeHeader(sessionStorage.token)}` } : {});
const encodeHeader = (text) => text.replace(/[^!-~]/g, "?");

/** Resolves to the reply, and never rejects. */
export async function post(path, fields) {
  const headers = { ...credentials(), "content-type": "application/json" };
  try {
    const signal = AbortSignal.timeout(SILENCE_MS);
    return await (await fetch(path, { method: "POST", headers, body: JSON.stringify(fields), signal })).json();
  } catch {
    return { ok: false, error: "the daemon does not answer" };
  }
}

/** Watches until the token is refused. A tab that is out of sight lets go, so that it costs the robot nothing. */
export async function watch(onPacket, onLoss) {
  for (;;) {
    while (document.hidden) await new Promise((seen) => document.addEventListener("visibilitychange", seen, { once: true }));
    const ending = new AbortController(), end = () => ending.abort();
    let silence = setTimeout(end, SILENCE_MS), problem = "no connection";
    document.addEventListener("visibilitychange", end, { signal: ending.signal });
    try {
      const response = await fetch("stream", { headers: credentials(), signal: ending.signal });
      if (response.status === 401) return;
      if (!response.ok) problem = (await response.json()).error;
      else {
        for await (const packet of packets(response.body.getReader())) {
          clearTimeout(silence);
          silence = setTimeout(end, SILENCE_MS);
          onPacket(packet);
        }
      }
    } catch (error) {
      if (error.name !== "AbortError") console.warn(error);
    } finally {
      clearTimeout(silence);
      end();
    }
    if (document.hidden) continue;
    onLoss(problem);
    await new Promise((later) => setTimeout(later, RETRY_MS));
  }
}

async function* packets(reader) {
  let buffer = new Uint8Array(0);
  async function take(count) {
    while (buffer.length < count) {
      const { value, done } = await reader.read();
      if (done) throw new DOMException("the stream has ended", "AbortError");
      const joined = new Uint8Array(buffer.length + value.length);
      joined.set(buffer);
      joined.set(value, buffer.length);
      buffer = joined;
    }
    const taken = buffer.subarray(0, count);
    buffer = buffer.subarray(count);
    return taken;
  }
  for (;;) {
    const length = await take(4);
    const text = await take(new DataView(length.buffer, length.byteOffset).getUint32(0));
    const packet = JSON.parse(new TextDecoder().decode(text)), parts = {};
    for (const [name, size] of packet.parts) parts[name] = await take(size);
    yield { ...packet, parts };
  }
}
