// Runs the platform's components with a mock engine and the real cluster, and prints each one's result. It is a
// process of its own, since a component that fails leaves rejections that nobody handles.
import { Provider } from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { MockMonitor } from '@pulumi/pulumi/runtime/mocks';
import { readFileSync } from 'node:fs';
import { ControllerImage, GamePlatform, GamePlatformCrds } from '../../../lib/pulumi';

const registered: string[] = [];
const errors: string[] = [];
process.on('unhandledRejection', (error: Error) => errors.push(error.message));
// Components skip the cluster check when the engine is a mock, so disguise it.
Object.defineProperty(MockMonitor, 'name', { value: 'Engine' });

function newResource({ type, name, inputs }: pulumi.runtime.MockResourceArgs) {
  if (type.startsWith('kubernetes:')) registered.push(name);
  return { id: name, state: inputs };
}

void pulumi.runtime.setMocks({ newResource, call: () => ({}) }).then(() => {
  const image = ControllerImage.fromRegistry('registry.example.com/shardkit:1');
  const kubeconfig = pulumi.secret(readFileSync(process.env.KUBECONFIG!, 'utf8'));
  new GamePlatform('ambient', { image });
  new GamePlatform('text', { image }, { provider: new Provider('cluster', { kubeconfig }) });
  new GamePlatformCrds('crds');
});

process.once('beforeExit', () => {
  const outcomes = ['ambient', 'text', 'crds'].map((name) => ({
    registered: registered.some((one) => one.startsWith(`${name}-`)),
    error: errors.find((message) => message.includes(`/${name}:`)),
  }));
  process.stdout.write(JSON.stringify(outcomes));
});
