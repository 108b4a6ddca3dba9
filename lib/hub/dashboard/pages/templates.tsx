import type { VNode } from 'preact';
import type { Template } from '../../server/contract';
import { CreateDialog } from '../actions/create';
import { Offer } from '../actions/offer';
import { serverLink, setLink } from '../data/location';
import { useFleet } from '../data/watch';
import { type Fleet, keyOf } from '../model/fleet';
import { counted } from '../model/format';
import { markOf } from '../model/summary';
import { PageHead } from '../parts/layout';
import { Badge, Placeholder } from '../parts/messages';

function TemplateCard({ template, fleet }: { template: Template; fleet: Fleet }): VNode {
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
          <Offer
            command="createDedicated"
            on={[template]}
            icon="plus"
            look="primary"
            dialog={<CreateDialog template={template} />}
          >
            New server
          </Offer>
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
                <Badge {...markOf(set)} />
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
