import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Namespace } from 'kubernetes-types/core/v1';
import { addObject } from './objects';

/** Where a process runs: the namespace that was given, or the chart's, or else a restricted one that this adds. */
export function ownNamespace(scope: Construct, given: string | undefined, fallback: string): string {
  const existing = given ?? Chart.of(scope).namespace;
  if (existing !== undefined) return existing;
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  addObject<Namespace>(scope, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: fallback, labels } });
  return fallback;
}
