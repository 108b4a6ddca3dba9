import type { ComponentResourceOptions } from '@pulumi/pulumi';
import { ControllerImage } from '../constructs/controller-image';
import * as agent from '../constructs/hub-agent';
import * as hub from '../constructs/hub/hub';
import type { HubProps } from '../constructs/hub/props';
import type { Inputs, WaitArgs } from './args';
import { pinBuiltImage } from './built-image';
import { Component } from './component';
import type { ComponentDefinition } from './synthesis';

const AGENT_PLAIN = ['cluster', 'name', 'namespace', 'namespaces', 'readOnly'] as const;

const AGENT: ComponentDefinition = {
  type: 'HubAgent',
  construct: agent.HubAgent,
  plain: AGENT_PLAIN,
  placeholders: { hubUrl: 'https://unknown', tokenSecret: 'unknown', image: ControllerImage.fromRegistry('unknown') },
  prepare: pinBuiltImage,
};

/** The construct's props as inputs, except `cluster`, `name`, `namespace`, `namespaces` and `readOnly`. */
export interface HubAgentArgs extends Inputs<agent.HubAgentProps, (typeof AGENT_PLAIN)[number]>, WaitArgs {}

/** Joins a cluster to a hub. It is ready once it has read its namespaces, whether or not the hub answers. */
export class HubAgent extends Component {
  constructor(name: string, args: HubAgentArgs, options?: ComponentResourceOptions) {
    super(AGENT, name, args, options);
    this.finish();
  }
}

const HUB_PLAIN = ['cluster', 'name', 'namespace', 'behindTlsProxy'] as const;

const HUB: ComponentDefinition = {
  type: 'Hub',
  construct: hub.Hub,
  plain: HUB_PLAIN,
  shallowPlain: ['expose'],
  placeholders: {
    url: 'https://unknown',
    clusters: [{ name: 'unknown', tokenSecret: 'unknown' }],
    oidc: { issuer: 'https://unknown', clientId: 'unknown' },
    image: ControllerImage.fromRegistry('unknown'),
  },
  prepare: pinBuiltImage,
};

/** The construct's props as inputs, except `cluster`, `name`, `namespace` and `behindTlsProxy`. `expose` may hold inputs, but not be one. */
export interface HubArgs extends Inputs<HubProps, (typeof HUB_PLAIN)[number]>, WaitArgs {}

/** The HTTP API and dashboard for many clusters. It is ready once it serves, whether or not any agent has connected. */
export class Hub extends Component {
  constructor(name: string, args: HubArgs, options?: ComponentResourceOptions) {
    super(HUB, name, args, options);
    this.finish();
  }
}
