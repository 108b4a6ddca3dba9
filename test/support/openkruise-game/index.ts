// The games of a recorded OpenKruiseGame install, made again in the test cluster with real containers.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isTrue } from '../../../lib/api/kubernetes/conditions';
import { Pods } from '../../../lib/api/kubernetes/resources';
import { goJson } from '../../../lib/controllers/stateful-set/history';
import { api, pathOf } from '../api';
import { eventually } from '../eventually';
import type { TestNamespace } from '../namespace';
import { objectsInYaml } from '../synthesised';

/** Owners come first, and Services before the pods that publish their ports. */
const ORDER = [
  'GameServerSet',
  'StatefulSet',
  'ControllerRevision',
  'Service',
  'PersistentVolumeClaim',
  'Pod',
  'GameServer',
  'PodProbeMarker',
];

export function recordedObjects(): any[] {
  const objects = objectsInYaml(readFileSync(join(__dirname, 'objects.yaml'), 'utf8'));
  return objects.sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}

/** The recording has no load balancer. This is its set `realm` again, as `edge`, on ports of a shared one. */
export function balancedObjects(): any[] {
  const conf = (text: string) =>
    text
      .replaceAll('Kubernetes-NodePort', 'AlibabaCloud-SLB')
      .replaceAll('[{"name":"PortProtocols"', '[{"name":"SlbIds","value":"lb-edge"},{"name":"PortProtocols"')
      .replaceAll(
        '[{\\"name\\":\\"PortProtocols',
        '[{\\"name\\":\\"SlbIds\\",\\"value\\":\\"lb-edge\\"},{\\"name\\":\\"PortProtocols',
      );
  return recordedObjects()
    .filter(({ metadata }) => metadata.name.includes('realm'))
    .map((object) => JSON.parse(conf(JSON.stringify(object)).replaceAll('realm', 'edge')))
    .map((object) => {
      const { kind, metadata, spec } = object;
      if (kind === 'Pod') delete metadata.annotations['game.kruise.io/network-status'];
      if (kind === 'GameServer') delete object.status.networkStatus;
      if (kind !== 'Service' || spec.type !== 'NodePort') return object;
      metadata.annotations = { 'service.beta.kubernetes.io/alibaba-cloud-loadbalancer-id': 'lb-edge' };
      const port = 650 - Number(metadata.name.at(-1));
      const ports = [{ name: '8080-tcp', port, protocol: 'TCP', targetPort: 8080 }];
      return { ...object, spec: { ...spec, type: 'LoadBalancer', ports } };
    });
}

/** The set `solo` again, as `held`: scaled to none during a match, and kept by a hook whose label the game has set. */
export function heldObjects(): any[] {
  const hook = (value: string) => ({ 'gs-sync/in-match': value });
  const objects = recordedObjects()
    .filter(({ kind, metadata }) => metadata.name.includes('solo') && kind !== 'Service')
    .map((object) => JSON.parse(JSON.stringify(object).replaceAll('solo', 'held')));
  for (const { kind, metadata, spec, data } of objects) {
    const template = spec?.gameServerTemplate ?? (spec ?? data.spec).template;
    if (template) template.metadata.labels = { ...template.metadata.labels, ...hook('false') };
    if (kind.endsWith('Set'))
      Object.assign(spec, { replicas: 0, lifecycle: { preDelete: { labelsHandler: hook('true') } } });
    if (kind === 'Pod')
      Object.assign(metadata.labels, hook('true'), { 'lifecycle.apps.kruise.io/state': 'PreparingDelete' });
    if (kind === 'GameServer') Object.assign(metadata.labels, hook('true'), { 'game.kruise.io/gs-deleting': 'true' });
  }
  return objects;
}

/** Creates the objects with their statuses, and follows the UIDs and node ports that the cluster gives them. */
export async function recreate({ namespace }: TestNamespace, objects: readonly any[]) {
  const replaced = new Map<string, string>();
  for (const recorded of objects) {
    const text = [...replaced].reduce((json, [was, is]) => json.replaceAll(was, is), goJson(recorded));
    const { status, ...object } = JSON.parse(text);
    const { uid, finalizers, ...metadata } = object.metadata;
    if (object.kind === 'PersistentVolumeClaim') {
      delete object.spec.volumeName;
      delete metadata.annotations;
    }
    if (object.kind === 'Service' && object.spec.clusterIP !== 'None') {
      const ports = object.spec.ports.map(({ nodePort, ...port }: any) => port);
      object.spec = { ...object.spec, clusterIP: undefined, clusterIPs: undefined, ports };
    }
    const kind = await api.resourceOf(object);
    // In the bytes that their manager sends, or a revision could never be patched.
    const body = Buffer.from(goJson({ ...object, metadata: { ...metadata, namespace } }));
    const made = await api.request('POST', pathOf(kind, { namespace }), { body });
    replaced.set(uid, made.metadata.uid);
    const nodePort = recorded.spec?.ports?.[0]?.nodePort;
    if (nodePort) replaced.set(`:${nodePort}`, `:${made.spec.ports[0].nodePort}`);
    if (!status) continue;
    const seen = status.observedGeneration && { observedGeneration: made.metadata.generation };
    const type = object.kind === 'Pod' ? 'strategic' : 'merge';
    await api.patch(kind, made.metadata, { status: { ...status, ...seen } }, { subresource: 'status', type });
  }
  await eventually(async () => {
    const pods = await api.list(Pods, { namespace });
    expect(
      pods.filter(({ status }) => !isTrue(status.conditions, 'Ready')).map(({ metadata }) => metadata.name),
    ).toEqual([]);
  });
}
