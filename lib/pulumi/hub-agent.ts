import type { ComponentResourceOptions } from '@pulumi/pulumi';
import { ControllerImage } from '../constructs/controller-image';
import * as agent from '../constructs/hub-agent';
import type { Inputs, WaitArgs } from './args';
import { pinBuiltImage } from './built-image';
import { Component } from './component';
import type { ComponentDefinition } from './synthesis';

const PLAIN = ['cluster', 'name', 'namespace', 'namespaces', 'readOnly'] as const;

const AGENT: ComponentDefinition = {
  type: 'HubAgent',
  construct: agent.HubAgent,
  plain: PLAIN,
  placeholders: { hubUrl: 'https://unknown', tokenSecret: 'unknown', image: ControllerImage.fromRegistry('unknown') },
  prepare: pinBuiltImage,
};

/** The construct's props as inputs, except `cluster`, `name`, `namespace`, `namespaces` and `readOnly`. */
export interface HubAgentArgs extends Inputs<agent.HubAgentProps, (typeof PLAIN)[number]>, WaitArgs {}

/** Joins a cluster to a hub. It is ready once it has read its namespaces, whether or not the hub answers. */
export class HubAgent extends Component {
  constructor(name: string, args: HubAgentArgs, options?: ComponentResourceOptions) {
    super(AGENT, name, args, options);
    this.finish();
  }
}
