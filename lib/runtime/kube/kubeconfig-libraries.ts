// Development dependencies that the command line needs at run time. scripts/compile.mjs bundles them into this module,
// because @kubernetes/client-node alone would add 60 MB to every user's install.

// The package's index would also bring in its generated API clients.
export { KubeConfig } from '@kubernetes/client-node/dist/config.js';
export { load as parseYaml } from 'js-yaml';
