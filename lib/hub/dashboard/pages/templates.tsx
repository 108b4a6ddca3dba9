import type { VNode } from 'preact';
import type { TemplateItem } from '../../server/contract';
import { ActionButton } from '../actions/action-button';
import { CreateDialog } from '../actions/create';
import { PageHead } from '../components/layout';
import { Badge, Placeholder } from '../components/messages';
import { serverLink, setLink } from '../data/location';
import { useFleet } from '../data/watch';
import { type FleetSnapshot, keyOf } from '../model/fleet';
import { counted } from '../model/format';
import { badgeOf } from '../model/summary';

function TemplateCard({ template, fleet }: { template: TemplateItem; fleet: FleetSnapshot }): VNode {
  const { cluster, namespace, name, description, image, maxServers } = template;
  const made = [...fleet.sets.values()].filter(
    (set) => set.template === name && set.cluster === cluster && set.namespace === namespace,
  );
  return (
    <li class="card stack">
      <header>
        <div>
          <h2>{name}</h2>
          <small>
            {cluster} / {namespace} · {made.length} of {counted(maxServers, 'server')}
          </small>
        </div>
        <div class="push">
          <ActionButton
            command="createDedicated"
            targets={[template]}
            icon="plus"
            look="primary"
            dialog={<CreateDialog template={template} />}
          >
            New server
          </ActionButton>
        </div>
      </header>
      {description && <p>{description}</p>}
      {image && <code class="muted">{image}</code>}
      {made.length > 0 && (
        <ul class="entries">
          {made.map((set) => {
            const [server] = fleet.serversOf(set);
            return (
              <li key={set.name}>
                <div>
                  <a href={server ? serverLink(server) : setLink(set)}>{set.name}</a>
                </div>
                <Badge {...badgeOf(set)} />
              </li>
            );
          })}
        </ul>
      )}
    </li>
  );
}

export function TemplatesPage(): VNode {
  const fleet = useFleet();
  return (
    <>
      <PageHead title="Templates" />
      {fleet.templates.length === 0 ? (
        <div class="card">
          <Placeholder icon="template" title="No templates">
            <p>A ServerTemplate in a cluster lets people create dedicated servers here, by filling in a form.</p>
          </Placeholder>
        </div>
      ) : (
        <ul class="cards large">
          {fleet.templates.map((template) => (
            <TemplateCard key={keyOf(template)} template={template} fleet={fleet} />
          ))}
        </ul>
      )}
    </>
  );
}
