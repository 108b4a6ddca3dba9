/** Packages that jest cannot `require` as they are. */
const ESM_ONLY = '(openid-client|oauth4webapi|jose)';

const tier = (name, folder, settings = {}) => ({
  displayName: name,
  roots: [`<rootDir>/test/${folder}`],
  testMatch: ['**/*.test.ts'],
  transform: { [`\\.ts$|/node_modules/${ESM_ONLY}/.*\\.js$`]: ['@swc/jest', { jsc: { target: 'es2022' } }] },
  transformIgnorePatterns: [`/node_modules/(?!${ESM_ONLY}/)`],
  moduleNameMapper: {
    '^shardkit$': '<rootDir>/lib',
    '^shardkit/allocation$': '<rootDir>/lib/allocator/client',
    '^shardkit/(pulumi|testing)$': '<rootDir>/lib/$1',
  },
  cacheDirectory: '<rootDir>/build/jest-cache',
  ...settings,
});

const inCluster = {
  testEnvironment: '<rootDir>/test/support/jest-environment.mjs',
  setupFilesAfterEnv: ['<rootDir>/test/support/jest-setup.ts'],
};

export default {
  maxConcurrency: 8,
  projects: [
    tier('unit', 'unit'),
    tier('local', 'local'),
    tier('browser', 'browser'),
    tier('cluster', 'cluster', { ...inCluster, testPathIgnorePatterns: ['/test/cluster/installed/'] }),
    tier('installed', 'cluster/installed', inCluster),
    tier('faults', 'faults', inCluster),
    tier('pulumi', 'pulumi', inCluster),
    tier('neighbours', 'neighbours', inCluster),
  ],
};
