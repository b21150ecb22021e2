// The part of server.js that the prediction benchmark uses.
export function writeJson(value: object): string;
export function start(...args: string[]): Promise<{ address: string; stop: () => Promise<void> }>;
