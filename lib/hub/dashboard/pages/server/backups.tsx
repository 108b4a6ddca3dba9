import type { VNode } from 'preact';
import { BackUpDialog, RestoreDialog } from '../../actions/backups';
import { Offer } from '../../actions/offer';
import { useAnswer } from '../../data/answer';
import { call } from '../../data/api';
import type { Row } from '../../model/fleet';
import { bytes, moment, sentence } from '../../model/format';
import { Answered } from '../../parts/answered';
import { Badge, Placeholder } from '../../parts/messages';

const REFRESH_MS = 3000;

function Phase({ phase }: { phase: string }): VNode {
  return <Badge label={phase} tone={phase === 'Succeeded' ? 'good' : phase === 'Failed' ? 'bad' : 'moving'} />;
}

const detail = ({ phase, message }: { phase: string; message: string }): VNode | null =>
  phase === 'Succeeded' || !message ? null : <p>{sentence(message)}</p>;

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
        {({ backups, restores }) => (
          <>
            {backups.length === 0 ? (
              <Placeholder icon="archive" title="No backups yet" />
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
