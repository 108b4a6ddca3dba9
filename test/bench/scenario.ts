import { Scope, type ScopeOptions } from '../support/scope';

export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly unit?: string;
  /** The target, which is judged only at the scenario's own size. */
  readonly atMost?: number;
  readonly atLeast?: number;
}

export interface Bench {
  readonly size: number;
  /** Which of the scenario's `parts` this cluster is for. */
  readonly part?: string;
  /** Prints a figure at once, and keeps it for the results file. */
  report(figure: Figure): void;
}

export interface Scenario {
  readonly name: string;
  readonly summary: string;
  /** What `--size` is when it is not given. */
  readonly size: number;
  /** Whether it runs real containers. @default false - simulated nodes alone */
  readonly realNode?: boolean;
  /** Each gets a cluster of its own, where clearing up between them would take longer. @default - one */
  readonly parts?: readonly string[];
  run(bench: Bench): Promise<void>;
  /** Figures that follow from those of several parts. */
  conclude?(valueOf: (name: string) => number, size: number): Figure[];
}

/** Runs `measure` with managers of its own, and the default host ports. A crash or a missing right voids the run. */
export async function withManagers(options: ScopeOptions, measure: (scope: Scope) => Promise<void>) {
  const scope = new Scope('bench', { hostPorts: { min: 8000, max: 9000 }, ...options });
  try {
    await scope.open();
    await measure(scope);
    const problems = await scope.finish();
    if (problems.length > 0) throw new Error(problems.join('\n'));
  } catch (error) {
    console.error(await scope.report());
    throw error;
  }
}
