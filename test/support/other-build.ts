// Import this first: code that has been loaded keeps the real bundles.
let mockEnding = '';
jest.mock('../../lib/image/bundles', () => {
  const actual = jest.requireActual('../../lib/image/bundles');
  return { ...actual, readBundle: (name: string) => Buffer.from(actual.readBundle(name) + mockEnding) };
});

/** From now on, constructs see bundles that end in this text, as if they came from another build. */
export function endBundlesWith(text: string) {
  mockEnding = text;
}
