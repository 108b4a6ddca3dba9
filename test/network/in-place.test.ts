import { hasOutdatedImage } from '../../lib/network/in-place';

test.each([
  ['busybox:2', false],
  ['mirror.example.com/library/busybox:2', false],
  ['mirror.example.com/library/busybox:1', true],
])('behind a mirror, a pod on %s is outdated: %s', (image, outdated) => {
  const specOf = (image: string) => ({ spec: { containers: [{ name: 'game', image }] } });
  const set: any = { spec: { gameServerTemplate: specOf('busybox:2') } };
  const defaults = { registryMirrors: { 'docker.io': 'mirror.example.com' } };
  expect(hasOutdatedImage(specOf(image), set, ['game'], defaults)).toBe(outdated);
});
