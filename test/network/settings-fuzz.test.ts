import fc from 'fast-check';
import { TomlError } from 'smol-toml';
import {
  formatProviderConfig,
  optionErrors,
  PROVIDER_NAMES,
  providerConfig,
  RANGE_NAMES,
} from '../../lib/network/config';
import { parseProviderConfig } from '../../lib/network/config-file';
import { isValidNetwork, readNetwork } from '../../lib/network/network-spec';
import { PROVIDERS } from '../../lib/network/providers';
import { bounded, fuzz, huge, mistyped, soup, unlessRefused } from '../support/fuzz';
import { type Conf, networkBlock } from '../support/network-block';
import { cloudCases } from './cloud-cases';

const GOOD: { type: string; conf: Conf }[] = [
  ...cloudCases('1'),
  { type: 'Kubernetes-HostPort', conf: { ContainerPorts: ['game:7777/UDP,SameAsHost', 'voice:80/TCPUDP'] } },
  { type: 'Kubernetes-NodePort', conf: { PortProtocols: '7777/UDP,80', Fixed: 'true' } },
  { type: 'Kubernetes-Ingress', conf: { Host: 's<id>.example', Path: '/a', PathType: 'Prefix', Port: '80' } },
  { type: 'Kubernetes-Gateway', conf: { Gateways: 'edge', PortProtocols: '7777/TCPUDP' } },
];
const template = { spec: { containers: [{ name: 'game' }, { name: 'voice' }] } };
const settingsOf = (type: string) => Object.entries(PROVIDERS.find((one) => one.type === type)!.settings);

describe('networkConf', () => {
  const anyValue = soup('80', '65536', '/UDP', 'true', 'game:', 'a: b', '<id>', '1-9', 'TCP', 'IPv6', '{}', 'x@y:z');
  const blocks = fc.constantFrom(...GOOD).chain(({ type, conf }) => {
    const entries = networkBlock(type, conf).networkConf.map(({ name, value }) =>
      fc.record({ name: fc.constant(name), value: fc.oneof(fc.constant(value), mistyped(fc.constant(value))) }),
    );
    const name = fc.oneof(fc.constantFrom(...settingsOf(type).map(([, { name }]) => name)), soup('Fixed', 'a/b'));
    return fc
      .tuple(fc.tuple(...entries), fc.array(fc.record({ name, value: anyValue }), { maxLength: 2 }))
      .map((lists) => ({ networkType: type, networkConf: lists.flat() }));
  });

  test('the seed cases include a valid block of every network type', () => {
    const sound = GOOD.filter(({ type, conf }) => isValidNetwork(readNetwork(networkBlock(type, conf), template)));
    expect(new Set(sound.map(({ type }) => type))).toEqual(new Set(PROVIDERS.map(({ type }) => type)));
  });

  fuzz(
    'each problem names an entry, and the parsed values survive being written and parsed again',
    blocks,
    (block) => {
      const read = readNetwork(block, template);
      for (const { path, message } of [...read.errors, ...read.warnings]) {
        if (path.length > 1) expect(block.networkConf[path[1]]).toBeDefined();
        expect(message).not.toMatch(/undefined|NaN|\[object /);
      }
      if (!isValidNetwork(read)) return;
      const networkConf = settingsOf(block.networkType).flatMap(([prop, setting]) =>
        prop in read.given ? setting.write(read.given[prop]) : [],
      );
      const again: any = readNetwork({ ...block, networkConf }, template);
      expect([again.errors, again.values]).toEqual([[], read.values]);
    },
    { cost: 0.3 },
  );

  const port = fc.oneof(fc.integer({ min: -2, max: 2 }), fc.integer({ min: 65_533, max: 65_538 }), fc.nat());
  fuzz('a port is accepted only if it is from 1 to 65535', fc.uniqueArray(port, { minLength: 1 }), (ports) => {
    const read: any = readNetwork(networkBlock('Kubernetes-NodePort', { PortProtocols: ports.join() }));
    const real = ports.filter((port) => port >= 1 && port <= 65_535);
    expect(read.given.ports?.map(({ port }) => port) ?? []).toEqual(real);
    expect(read.errors.length + read.warnings.length > 0).toBe(real.length < ports.length);
  });

  test.each([
    { found: 'errors', item: '80/udp,' },
    { found: 'warnings', item: 'x,' },
  ])('a long list of invalid items reports at most a hundred $found', ({ found, item }) => {
    const read = readNetwork(networkBlock('Kubernetes-NodePort', { PortProtocols: `${item.repeat(500)}80` }));
    expect(read[found]).toHaveLength(100);
  });

  // Testing every setting of every type is slow, so a short run samples a few.
  const anySetting = fc.constantFrom(...GOOD).chain((good) => {
    const name = fc.constantFrom(...settingsOf(good.type).map(([, { name }]) => name));
    return fc.tuple(fc.constant(good), name, fc.constantFrom('1', 'a-', 'a.', 'a:', ' ', 'a:b,', '80/UDP,', '<id>'));
  });
  fuzz(
    'a huge value is read or refused',
    anySetting,
    ([{ type, conf }, name, unit]) =>
      bounded(() => readNetwork(networkBlock(type, { ...conf, [name]: `${huge(unit)}!` }))),
    { cost: 50 },
  );
});

describe('the provider config', () => {
  const range = fc
    .tuple(
      fc.oneof(fc.integer({ min: 1, max: 65_535 }), fc.constant(65_500)),
      fc.nat(40),
      fc.array(fc.nat(40), { maxLength: 2 }),
    )
    .map(([min, more, skips]) => ({
      min,
      max: Math.min(min + more, 65_535),
      blocked: skips.map((skip) => min + skip),
    }));
  const options = fc.record({
    providers: fc.subarray([...PROVIDER_NAMES]),
    portRanges: fc.dictionary(fc.constantFrom(...RANGE_NAMES), range, { maxKeys: 2 }),
  });
  const fileOf = (options) => formatProviderConfig(providerConfig(options));
  const OURS = /^(\[\S+\] (must|blocks|holds)|.* is no setting;|\S+ must be) /s;

  fuzz('the managers read what the construct accepts, and refuse what it refuses', options, (options) => {
    const read = unlessRefused(() => parseProviderConfig(Buffer.from(fileOf(options))), OURS);
    expect(read).toEqual(optionErrors(options).length > 0 ? undefined : providerConfig(options));
  });

  const value = soup('1', '[', ']', '{', '}', 'a=', 'true', '1e3', 'nan', '9007199254740993', '1979-05-27', '"x"');
  const key = fc.constantFrom('min_port', 'max_port', 'block_ports', 'enable', '__proto__');
  const line = fc.tuple(key, value).map((parts) => `[kubernetes.hostPort]\n${parts.join('=')}`);
  fuzz('any other file is refused, or gives valid ranges', fc.oneof(mistyped(options.map(fileOf)), line), (text) => {
    const read = unlessRefused(() => unlessRefused(() => parseProviderConfig(Buffer.from(text)), OURS), TomlError);
    expect(optionErrors(read ?? {})).toEqual([]);
  });
});
