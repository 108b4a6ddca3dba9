export { ownKindOf } from './checks/kinds';
export { describeProblem, formatProblem, isError, type Manifest, type Problem, titleOf } from './manifest';
export { parseManifests } from './parse';
export { asStored, printProblems, problemsOf } from './problems';
export { readFiles, readManifests } from './read';
