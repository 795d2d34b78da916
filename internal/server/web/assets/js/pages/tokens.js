// The admin's list of tokens: issuing and revoking them.
import {get, hasStatus, post} from "../core/api.js";
import {app, isLocal, start} from "../core/app.js";
import {useLive} from "../core/state.js";
import {keepToken} from "../core/token.js";
import {html, useState} from "../core/view.js";
import {Issued, lifetimes, scopes, TokenItem} from "../people/parts.js";
import {Card, Code, Empty, Notice, Waiting} from "../ui/basics.js";
import {Prompt} from "../ui/dialog.js";
import {Field, Form} from "../ui/forms.js";
import {useFirst, useSearch} from "../ui/long.js";
import {Page} from "../ui/shell.js";

export function Tokens() {
  const {me} = app.use(), {value, error, reload} = useLive(() => get("tokens"), []);
  const holders = useLive(() => get("people"), []).value?.people;
  const [issued, setIssued] = useState(/** @type {IssuedToken | undefined} */ (undefined));
  const names = new Map(holders?.map(({id, name}) => [id, name]));
  /** @param {Token} token */
  const holderOf = ({name, person}) => (person === name ? "" : names.get(person) ?? "");
  const [found, search] = useSearch(value?.tokens ?? [], "Find a token", token => `${token.name} ${holderOf(token)}`);
  const [shown, more] = useFirst(found, "tokens");

  /** @param {import("../ui/forms.js").Values} values @param {HTMLFormElement} form */
  async function issue(values, form) {
    const token = await post("tokens", values);
    setIssued(token);
    form.reset();
    // The first token closes the server, to this page too.
    if (isLocal()) {
      keepToken(token.token);
      await start();
    }
    await reload();
  }

  const admins = value?.tokens.filter(({scope, status}) => scope === "admin" && status === "active") ?? [];
  // Whoever signed in with the server's own secret can still manage it.
  const lastAdmin = admins.length === 1 && admins[0].person === me.id && admins[0].name;

  if (hasStatus(error, 404)) {
    return html`
      <${Page} title="Tokens" about="A token lets a person or a program sign in, with conversations, notes and recipes of their own.">
        <${Card} title="Tokens are managed on the server" about="Issue one in its terminal:">
          <${Code} text="parley token create NAME --scope admin" plain />
          <p class="muted">To manage them here, put this in the file that <code>parley serve --config</code> reads:</p>
          <${Code} text=${"agentApi:\n  manageTokens: true"} plain />
        <//>
      <//>`;
  }
  return html`
    <${Page} title="Tokens" about="A token lets a person or a program sign in, with conversations, notes and recipes of their own.">
      ${!value ? html`<${Waiting} error=${error} />` : html`
        <${Card} title="Issue a token to a new person" about=${isLocal() ? "Once there is a token, everyone needs one. So the first is an admin's, and this page signs in with it. It starts with no conversations, notes or recipes."
          : "People who exist make further tokens themselves. If one can no longer sign in, the server's operator renews their token."}>
          <${Form} submit="Issue the token" onSubmit=${issue}>
            <div class="pair three">
              <${Field} label="Name" name="name" required maxlength="64" />
              <${Field} key=${me.id} label="Scope" name="scope" options=${scopes.slice(isLocal() ? 1 : 0)} />
              <${Field} label="Expires" name="expires" options=${[...lifetimes, ["", "Never"]]} />
            </div>
          <//>
          <${Issued} issued=${issued} />
        <//>
        ${value.tokens.length === 0 ? html`<${Empty} icon="key-round" title="No token has been issued">Those that you issue are listed here.<//>` : html`
          ${search}
          <ul class="list operations">
            ${shown.map(token => html`
              <${TokenItem} key=${token.name} token=${token} holder=${holderOf(token)}>
                ${token.status !== "revoked" && html`
                  <${Prompt} button=${{kind: "small", children: "Revoke", label: `Revoke ${token.name}`}} title="Revoke ${token.name}?" submit="Revoke" kind="danger"
                    onSubmit=${() => post("tokens/revoke", {name: token.name}).then(reload)}>
                    <p>It stops working at once, and so do the tokens that were made with it. ${token.person === me.id && "It is one of your own, so this may sign you out."}</p>
                    ${token.name === lastAdmin && html`
                      <${Notice} tone="warn" title="This is the last admin token">
                        Issue another first. Otherwise only the server's operator can let an admin in again.
                      <//>`}
                  <//>`}
              <//>`)}
          </ul>
          ${more}`}`}
    <//>`;
}
