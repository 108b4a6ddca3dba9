export * from './client';
export * from './stand-in-agent';
export * from './start-hub';
export * from './views';
