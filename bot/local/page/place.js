// Where the person is. It lives in the address, so that Back and reloading work.

export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const addressOf = (place) => `#${new URLSearchParams(place)}`;

export function go(place) {
  location.hash = addressOf(place);
}

/** The place that a permalink names, even one from when the workspace had another port. */
export function placeOf(url) {
  const [, channel, seconds, fraction] = url.pathname.match(/^\/archives\/(\w+)\/p(\d+)(\d{6})$/) ?? [];
  if (!channel || url.hostname !== "127.0.0.1") return null;
  return { channel, thread: url.searchParams.get("thread_ts") ?? `${seconds}.${fraction}` };
}
