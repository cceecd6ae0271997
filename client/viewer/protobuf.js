// As much of protobuf's binary form as the Render call needs. Field numbers are under 16.

const [VARINT, FIXED64, BYTES, FIXED32] = [0, 1, 2, 5];

/** @type {(value: number) => number[]} */
const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);

/** @type {(values: number[]) => number[]} */
export const doubles = (values) => [...new Uint8Array(new Float64Array(values).buffer)];

/** @type {(field: number, value: number) => number[]} */
export const varintField = (field, value) => [field * 8 + VARINT, ...varint(value)];

/** @type {(field: number, value: number) => number[]} */
export const doubleField = (field, value) => [field * 8 + FIXED64, ...doubles([value])];

/** @type {(field: number, bytes: number[]) => number[]} */
export const bytesField = (field, bytes) => [field * 8 + BYTES, ...varint(bytes.length), ...bytes];

/** @type {(field: number, text: string) => number[]} */
export const textField = (field, text) => bytesField(field, [...new TextEncoder().encode(text)]);

/**
 * The number and contents of each field that has a length. Others are passed over.
 * @param {Uint8Array} message
 * @returns {Generator<[number, Uint8Array]>}
 */
export function* byteFields(message) {
  let at = 0;
  const readVarint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = message[at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  };
  while (at < message.length) {
    const tag = readVarint();
    const type = tag & 7;
    if (type === BYTES) {
      const size = readVarint();
      yield [tag >>> 3, message.subarray(at, at + size)];
      at += size;
    } else if (type === VARINT) {
      readVarint();
    } else {
      at += type === FIXED32 ? 4 : 8;
    }
  }
}
