import type { ComponentResourceOptions } from '@pulumi/pulumi';
import { ControllerImage } from '../constructs/controller-image';
import * as hub from '../constructs/hub/hub';
import type { HubProps } from '../constructs/hub/props';
import type { Inputs, WaitArgs } from './args';
import { pinBuiltImage } from './built-image';
import { Component } from './component';
import type { ComponentDefinition } from './synthesis';

const PLAIN = ['cluster', 'name', 'namespace', 'behindTlsProxy'] as const;

const HUB: ComponentDefinition = {
  type: 'Hub',
  construct: hub.Hub,
  plain: PLAIN,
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
export interface HubArgs extends Inputs<HubProps, (typeof PLAIN)[number]>, WaitArgs {}

/** The HTTP API and dashboard for many clusters. It is ready once it serves, whether or not any agent has connected. */
export class Hub extends Component {
  constructor(name: string, args: HubArgs, options?: ComponentResourceOptions) {
    super(HUB, name, args, options);
    this.finish();
  }
}
