import type { VNode } from 'preact';
import type { QueryResult } from '../../../protocol';
import { BackUpDialog, RestoreDialog } from '../../actions/backups';
import { Offer } from '../../actions/offer';
import { useAnswer } from '../../data/answer';
import { call } from '../../data/api';
import type { Row } from '../../model/fleet';
import { bytes, moment, sentence } from '../../model/format';
import { Answered } from '../../parts/answered';
import { Badge, Notice, Placeholder } from '../../parts/messages';

const REFRESH_MS = 3000;

function Phase({ phase }: { phase: string }): VNode {
  return <Badge label={phase} tone={phase === 'Succeeded' ? 'good' : phase === 'Failed' ? 'bad' : 'moving'} />;
}

const detail = ({ phase, message }: { phase: string; message: string }): VNode | null =>
  phase === 'Succeeded' || !message ? null : <p>{sentence(message)}</p>;

function Reading({ reading }: { reading: QueryResult<'backups'>['repository'] }): VNode {
  if (reading?.phase === 'Succeeded') return <p class="muted">The repository was read at {moment(reading.time)}.</p>;
  if (reading?.phase === 'Failed') {
    return (
      <Notice tone="warning" title="The repository may hold other backups">
        <p>{sentence(reading.message)}</p>
      </Notice>
    );
  }
  return (
    <p class="muted">
      {reading ? 'Reading the repository…' : 'The repository has not been read, and may hold other backups.'}
    </p>
  );
}

export function Backups({ server }: { server: Row }): VNode {
  const answer = useAnswer(() => call('GET /servers/{cluster}/{namespace}/{name}/backups', { at: server }), REFRESH_MS);
  const props = { server, onSent: answer.refresh };
  return (
    <>
      <div>
        <Offer command="backUp" on={[server]} icon="archive" dialog={<BackUpDialog {...props} />}>
          Back up now
        </Offer>
      </div>
      <Answered what="the backups" answer={answer}>
        {({ backups, restores, repository }) => (
          <>
            <Reading reading={repository} />
            {backups.length === 0 ? (
              <Placeholder
                icon="archive"
                title={repository?.phase === 'Succeeded' ? 'No backups yet' : 'No backups are known'}
              />
            ) : (
              <ol class="entries" aria-label="Backups">
                {backups.map((backup) => (
                  <li key={backup.name}>
                    <div>
                      <b>{moment(backup.time)}</b>
                      {detail(backup)}
                      <p class="muted">
                        {[
                          backup.name,
                          backup.sizeBytes !== undefined && bytes(backup.sizeBytes),
                          backup.safetyCopy && 'safety copy',
                        ]
                          .filter(Boolean)
                          .join(' · ')}
                      </p>
                    </div>
                    {backup.notes?.map((note) => (
                      <Badge key={note} label={note} tone="warning" />
                    ))}
                    <Phase phase={backup.phase} />
                    {backup.phase === 'Succeeded' && (
                      <Offer
                        command="restore"
                        on={[server]}
                        icon="undo"
                        dialog={<RestoreDialog {...props} backup={backup} />}
                      >
                        Restore
                      </Offer>
                    )}
                  </li>
                ))}
              </ol>
            )}
            {restores.length > 0 && (
              <div>
                <h3>Restores</h3>
                <ol class="entries" aria-label="Restores">
                  {restores.map((restore) => (
                    <li key={restore.name}>
                      <div>
                        <b>{moment(restore.time)}</b>
                        {detail(restore)}
                        <p class="muted">from {restore.from ?? 'the newest backup'}</p>
                      </div>
                      <Phase phase={restore.phase} />
                    </li>
                  ))}
                </ol>
              </div>
            )}
          </>
        )}
      </Answered>
    </>
  );
}
