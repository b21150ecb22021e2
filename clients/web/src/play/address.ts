// The page's own address, which says where it joins and as whom.

export type Options = Record<string, string | undefined>;

/** This address with other settings. An empty one is removed, and a token goes after the `#`. */
function addressWith(changes: Options): URL {
  const address = new URL(location.href);
  const hidden = new URLSearchParams(address.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    for (const part of [address.searchParams, hidden]) part.delete(key);
    if (value) (key === 'token' ? hidden : address.searchParams).set(key, value);
  }
  address.hash = hidden.toString();
  return address;
}

/** Changes the address for the next reload. */
export function amend(changes: Options): void {
  history.replaceState(null, '', addressWith(changes));
}

/** Whether the page is being left for another room or role. */
export let isMovingOn = false;

export function go(changes: Options): void {
  isMovingOn = true;
  const address = addressWith(changes);
  if (address.href !== location.href) history.pushState(null, '', address);
  location.reload();
}

/** It is made from nothing but these two, so that it can hold no secret. */
export function invitation(room: string, scenario: string | undefined): string {
  return `${location.origin}${location.pathname}?${new URLSearchParams({ room, ...(scenario && { scenario }) })}`;
}

export function anyRoom(): string {
  return `room-${Math.random().toString(36).slice(2, 7)}`;
}
