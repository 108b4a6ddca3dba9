import { ApiObject, App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { ControllerImage, GamePlatform } from 'shardkit';
import { findResource, matchers, serializer, synth } from 'shardkit/testing';

expect.extend(matchers);

function service(scope: Construct, name: string, spec: object) {
  return new ApiObject(scope, name, { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec });
}

function services() {
  const chart = new Chart(new App(), 'games', { namespace: 'games' });
  service(chart, 'lobby', { type: 'ClusterIP', ports: [{ port: 80 }, { port: 443 }] });
  service(chart, 'arena', { type: 'NodePort', ports: [{ port: 8303, protocol: 'UDP' }] });
  return chart;
}

const namesOf = (objects: { metadata: { name?: string } }[]) => objects.map(({ metadata }) => metadata.name);

describe('synth', () => {
  test('gives an app, a chart or a construct its own objects, dependencies first', () => {
    const app = new App();
    const [late, early] = [new Chart(app, 'late'), new Chart(app, 'early')];
    late.addDependency(early);
    service(early, 'a', {});
    service(late, 'b', {});
    const part = new Construct(late, 'part');
    service(part, 'd', {}).addDependency(service(part, 'c', {}));
    expect(namesOf(synth(app))).toEqual(['a', 'b', 'c', 'd']);
    expect(namesOf(synth(late))).toEqual(['b', 'c', 'd']);
    expect(namesOf(synth(part))).toEqual(['c', 'd']);
  });

  test('runs validations', () => {
    const part = new Construct(services(), 'part');
    part.node.addValidation({ validate: () => ['is wrong'] });
    expect(() => synth(part)).toThrow('[games/part] is wrong');
  });
});

describe('matchers', () => {
  test.each([
    { rule: 'no fields means any object of the kind', like: undefined, count: 2 },
    { rule: 'objects may have further fields', like: { spec: { ports: [{ port: 8303 }] } }, count: 1 },
    { rule: 'lists must have the same length', like: { spec: { ports: [{ port: 80 }] } }, count: 0 },
    { rule: 'lists must have the same order', like: { spec: { ports: [{ port: 443 }, { port: 80 }] } }, count: 0 },
    { rule: 'undefined means absent', like: { spec: { type: undefined } }, count: 0 },
    { rule: 'an absent field matches undefined', like: { spec: { clusterIP: undefined } }, count: 2 },
    { rule: 'asymmetric matchers work', like: { spec: { ports: expect.arrayContaining([{ port: 443 }]) } }, count: 1 },
  ])('$rule', ({ like, count }) => {
    expect(matchers.toHaveResource(services(), 'Service', like).pass).toBe(count > 0);
    expect(services()).toHaveResourceCount('Service', count, like);
    expect(synth(services())).not.toHaveResourceCount('Service', count + 1, like);
  });

  test('a failure names the closest object and only the fields that differ', () => {
    const like = {
      spec: { type: 'NodePort', clusterIP: expect.any(String), ports: [{ port: 8304, protocol: 'UDP' }] },
    };
    expect(matchers.toHaveResource(services(), 'Service', like).message().split('\n').slice(2)).toEqual([
      'Closest of 2 is Service games/arena:',
      '  spec.clusterIP: expected Any<String>, found nothing',
      '  spec.ports[0].port: expected 8304, found 8303',
    ]);
  });

  test('the failure for a missing kind lists the kinds that were found', () => {
    expect(() => expect(services()).toHaveResource('Secret')).toThrow('There is no Secret. Kinds found: Service.');
  });

  test('a failed negation and a wrong count name what was found', () => {
    expect(() => expect(services()).not.toHaveResource('Service')).toThrow('Service games/lobby');
    expect(() => expect(services()).toHaveResourceCount('Service', 1)).toThrow('but found 2');
  });

  test.each([undefined, 'kind: Service', {}, [1]])('a negated matcher throws on %j instead of passing', (received) => {
    expect(() => expect(received).not.toHaveResource('Service')).toThrow('expected an app, a chart, a construct');
  });

  test('findResource throws unless exactly one object matches', () => {
    expect(findResource(services(), 'Service', { metadata: { name: 'arena' } }).spec?.type).toBe('NodePort');
    expect(() => findResource(services(), 'Service')).toThrow('Expected one Service, but found 2');
    expect(() => findResource(services(), 'Service', { metadata: { name: 'x' } })).toThrow('Closest of 2');
  });
});

describe('serializer', () => {
  test("folds our CRDs' schemas, leaves a user's alone, and does not change its input", () => {
    const chart = new Chart(new App(), 'platform');
    new GamePlatform(chart, 'platform', { image: ControllerImage.fromRegistry('registry.example.com/shardkit:1') });
    const spec = { versions: [{ name: 'v1', schema: { openAPIV3Schema: { description: 'theirs' } } }] };
    new ApiObject(chart, 'own', { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', spec });
    const objects = synth(chart);
    const before = JSON.stringify(objects);
    const printed = serializer.serialize(objects);
    expect(printed.match(/openAPIV3Schema:\s+\S+ \w+/g)).toEqual([expect.stringContaining('description: theirs')]);
    expect(printed).toContain('image: registry.example.com/shardkit:1');
    expect(JSON.stringify(objects)).toBe(before);
  });

  test.each([null, 3, 'text', [], { kind: 'Service' }, [{ a: 1 }]].map((value) => [value]))(
    'leaves %j to jest',
    (value) => {
      expect(serializer.test(value)).toBe(false);
    },
  );
});
