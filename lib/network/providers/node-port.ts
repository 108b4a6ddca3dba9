import { Services } from '../../api/kubernetes/resources';
import { nodeHosts, podIps, split } from '../addresses';
import { NetworkKey } from '../keys';
import { defineProvider, waiting } from '../provider';
import { familyFields, listenersOf, servicePorts, switchedSelector } from '../service';
import { allowNotReadyContainers, fixed, ipFamilies, nodeAddressTypes } from '../settings/common';
import { portProtocols } from '../settings/ports';
import { strict } from '../settings/setting';

export const nodePort = defineProvider({
  type: 'Kubernetes-NodePort',
  factory: 'nodePort',
  vendor: 'kubernetes',
  summary: 'A NodePort Service for each server. Under `Fixed` the port stays, and the host follows the node.',
  settings: {
    ports: portProtocols({ lastWins: true }),
    fixed: strict(fixed),
    allowNotReadyContainers,
    ipFamilies,
    nodeAddressTypes,
  },
  disabling: 'Service selector',
  owns: [Services],

  objects({ server, settings }) {
    const spec = {
      type: 'NodePort',
      selector: switchedSelector(server),
      ports: servicePorts(listenersOf(settings.ports)),
      ...familyFields(settings.ipFamilies),
    };
    const scheduled = server.pod.spec?.nodeName;
    return [{ resource: Services, name: server.name, hashKey: NetworkKey.serviceHash, ...(scheduled && { spec }) }];
  },

  addresses({ server, settings, node, find }) {
    const ports = find(Services, server.name)?.spec?.ports ?? [];
    const mappings = listenersOf(settings.ports).map((port, i) => ({ ...port, outside: ports[i]?.nodePort ?? 0 }));
    if (mappings.some(({ outside }) => !outside))
      return waiting('NoNodePort', `Service ${server.name} has no node port`);
    const outside = nodeHosts(node, settings);
    return 'reason' in outside
      ? outside
      : split({ inside: podIps(server.pod, settings.ipFamilies), outside }, mappings);
  },
});
