import type { VNode } from 'preact';
import type { Setting, SettingValue } from '../../../api/server-template/settings';
import type { TemplateItem } from '../../server/contract';
import { Field } from '../components/field';
import { call } from '../data/api';
import { navigate, serverLink } from '../data/location';
import { ActionDialog } from './dialog';

/** The prefix keeps a setting called `name` or `action` from shadowing another control or a property of the form. */
const controlOf = ({ name }: Setting): string => `setting-${name}`;

/** `maxPlayers` becomes `Max players`. */
const labelOf = (name: string): string =>
  name
    .replace(/(?<=[a-z])[A-Z](?![A-Z])/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (first) => first.toUpperCase());

function SettingField({ setting }: { setting: Setting }): VNode {
  const { name, type, description, choices, min, max, maxLength, default: given } = setting;
  const common = { name: controlOf(setting), required: given === undefined };
  if (type === 'boolean') {
    return (
      <div>
        <label class="check">
          <input type="checkbox" name={common.name} defaultChecked={given === true} />
          <b>{labelOf(name)}</b>
        </label>
        <small>{description}</small>
      </div>
    );
  }
  const range = [min !== undefined && `At least ${min}.`, max !== undefined && `At most ${max}.`];
  return (
    <Field label={labelOf(name)} hint={[description, ...range].filter(Boolean).join(' ') || undefined}>
      {(attributes) => {
        const shared = { ...attributes, ...common, defaultValue: String(given ?? '') };
        if (type === 'integer') return <input {...shared} type="number" required min={min} max={max} />;
        if (type === 'text') return <input {...shared} maxLength={maxLength} autocomplete="off" />;
        return (
          <select {...attributes} {...common}>
            {given === undefined && <option value="">Choose…</option>}
            {choices
              ?.toSorted((a, b) => Number(b === given) - Number(a === given))
              .map((choice) => (
                <option value={choice}>{choice}</option>
              ))}
          </select>
        );
      }}
    </Field>
  );
}

function valueOf(setting: Setting, form: FormData): SettingValue {
  const entered = form.get(controlOf(setting)) as string | null;
  if (setting.type === 'boolean') return entered !== null;
  return setting.type === 'integer' ? Number(entered) : (entered ?? '');
}

export function CreateDialog({ template }: { template: TemplateItem }): VNode {
  async function run(_confirm: unknown, form: FormData): Promise<string> {
    const settings = Object.fromEntries(template.settings.map((setting) => [setting.name, valueOf(setting, form)]));
    const body = { name: form.get('server-name') as string, settings };
    const { server } = await call('POST /templates/{cluster}/{namespace}/{name}/servers', { params: template, body });
    navigate(serverLink({ ...template, name: server }));
    return `Created ${body.name}`;
  }
  const rule = 'Lower-case letters, digits and "-".';
  return (
    <ActionDialog title={`New ${template.name} server in ${template.cluster}`} verb="Create" run={run}>
      <Field label="Server name" hint={rule}>
        {(attributes) => (
          <input
            {...attributes}
            name="server-name"
            required
            pattern="[a-z0-9]([\-a-z0-9]*[a-z0-9])?"
            title={rule}
            autocomplete="off"
            autocapitalize="off"
          />
        )}
      </Field>
      {template.settings.map((setting) => (
        <SettingField setting={setting} />
      ))}
    </ActionDialog>
  );
}
