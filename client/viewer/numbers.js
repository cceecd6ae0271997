// Numbers for people to read.

/**
 * Rounds to the sixth digit of a size, so that a position far from the origin keeps its decimals.
 * @param {number} value
 * @param {number} size
 */
export function rounded(value, size = Math.abs(value)) {
  if (value === 0 || size === 0) return String(value);
  const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(size)) + 6;
  return digits < 1 ? '0' : String(Number(value.toPrecision(Math.min(digits, 17))));
}

/**
 * Such as "1,024 objects".
 * @param {number | string | undefined} count
 * @param {string} noun
 */
export function counted(count, noun) {
  const number = Number(count ?? 0);
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

/**
 * A row of a table, with its numbers rounded and in full.
 * @type {(name: string, values: number[], size?: number) => string[]}
 */
export const numbersRow = (name, values, size) => [
  name,
  values.map((value) => rounded(value, size)).join(', '),
  values.join(', '),
];

/** @type {(value: number, least: number, most: number) => number} */
export const clamped = (value, least, most) => Math.min(Math.max(value, least), most);
