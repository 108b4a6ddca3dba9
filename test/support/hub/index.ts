export * from './client';
export * from './mock-agent';
export * from './start-hub';
export * from './views';
