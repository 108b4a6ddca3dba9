import type { Pod } from 'kubernetes-types/core/v1';
import { grouped } from '../addresses';
import { withAnnotations } from '../pod-edits';
import { type NetworkPending, type Provider, type ProviderServer, type ServerAddresses, waiting } from '../provider';
import { annotationsFrom, type Settings, type StringMap, type ValuesOf } from '../settings/setting';

// Network types in which the vendor's controller reads annotations on the pod and reports the address that it assigned.

export interface PodAddressRow<S extends Settings> extends Omit<Provider<S>, 'mutatePod' | 'firstState'> {
  /** Annotations to add to those that come from the settings. */
  annotations?(server: ProviderServer, settings: ValuesOf<S>): StringMap;
}

export function podAddress<S extends Settings>(row: PodAddressRow<S>): Provider<S> {
  return {
    ...row,
    firstState: 'Waiting',
    mutatePod: (server, settings) =>
      withAnnotations(server.pod, {
        ...annotationsFrom(row.settings, settings),
        ...row.annotations?.(server, settings),
      }),
  };
}

export function annotationOf(pod: Pod, key: string): string | undefined {
  return pod.metadata?.annotations?.[key];
}

/** An IP that belongs to the pod alone, with all ports open. */
export function elasticIp(pod: Pod, outside: string | undefined, inside?: string): ServerAddresses | NetworkPending {
  if (!outside) return NO_RESULT;
  return grouped({ inside: [inside || (pod.status?.podIP ?? '')], outside: [{ ip: outside }] }, []);
}

export const NO_RESULT = waiting('NoVendorAddress', "the cloud's controller has given the pod no address");

/** The objects in a list that a vendor's controller wrote. Any other value yields an empty list. */
export function recordsIn<T>(value: unknown): Partial<T>[] {
  return Array.isArray(value)
    ? value.filter((item): item is Partial<T> => typeof item === 'object' && item !== null)
    : [];
}
