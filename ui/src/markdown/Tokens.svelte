<script lang="ts">
  import type { Token, Tokens } from 'marked';
  import FileLink from '../files/FileLink.svelte';
  import Named from '../files/Named.svelte';
  import { useMentions } from '../files/mentions';
  import Scroller from '../parts/Scroller.svelte';
  import CodeBlock from './CodeBlock.svelte';
  import Link from './Link.svelte';
  import Maths from './Maths.svelte';
  import { decodeEntities, directionOf, known, linkedPath } from './parse';

  let { tokens }: { tokens: Token[] } = $props();
  const mentions = useMentions();
  const DEEPEST = 24;
</script>

{#snippet cells(tag: 'th' | 'td', row: Tokens.TableCell[], depth: number)}
  <tr>
    {#each row as cell, index (index)}
      <svelte:element this={tag} style:text-align={cell.align}>
        {@render all(cell.tokens, depth)}
      </svelte:element>
    {/each}
  </tr>
{/snippet}

{#snippet all(list: Token[] | undefined, depth: number)}
  {#each known(list) as token, index (index)}
    {#if depth > DEEPEST}
      {token.raw}
    {:else if token.type === 'text'}
      {#if token.tokens}{@render all(token.tokens, depth + 1)}{:else}<Named
          text={decodeEntities(token.raw)}
        />{/if}
    {:else if token.type === 'paragraph'}
      <p dir="auto">{@render all(token.tokens, depth + 1)}</p>
    {:else if token.type === 'strong' || token.type === 'em' || token.type === 'del'}
      <svelte:element this={token.type}>{@render all(token.tokens, depth + 1)}</svelte:element>
    {:else if token.type === 'blockquote'}
      <blockquote dir={directionOf(token.raw)}>{@render all(token.tokens, depth + 1)}</blockquote>
    {:else if token.type === 'maths'}
      <Maths {token} />
    {:else if token.type === 'codespan'}
      <code dir="auto"><Named text={token.text} whole /></code>
    {:else if token.type === 'heading'}
      <svelte:element this={`h${Math.max(token.depth, 2)}`} dir="auto">
        {@render all(token.tokens, depth + 1)}
      </svelte:element>
    {:else if token.type === 'code'}
      <CodeBlock code={token.text} language={token.lang?.split(/[\s,]/)[0] ?? ''} />
    {:else if token.type === 'list'}
      <svelte:element
        this={token.ordered ? 'ol' : 'ul'}
        start={token.start === '' ? null : token.start}
        dir={directionOf(token.raw)}
      >
        {#each token.items as item, position (position)}
          <li class={{ task: item.task }}>{@render all(item.tokens, depth + 1)}</li>
        {/each}
      </svelte:element>
    {:else if token.type === 'checkbox'}
      <span class="checkbox" role="img" aria-label={token.checked ? 'Done' : 'To do'}>
        {token.checked ? '✓' : ''}
      </span>
    {:else if token.type === 'table'}
      <div class="panel" dir={directionOf(token.raw)}>
        <Scroller label="Table">
          <table class="grid">
            <thead>{@render cells('th', token.header, depth + 1)}</thead>
            <tbody>
              {#each token.rows as row, position (position)}{@render cells(
                  'td',
                  row,
                  depth + 1,
                )}{/each}
            </tbody>
          </table>
        </Scroller>
      </div>
    {:else if token.type === 'link' && mentions && linkedPath(token.href)}
      <FileLink name={linkedPath(decodeEntities(token.href)) ?? ''} mentions={mentions()}>
        {@render all(token.tokens, depth + 1)}
      </FileLink>
    {:else if token.type === 'link'}
      <Link href={token.autolink ? token.href : decodeEntities(token.href)} label={token.text}>
        {#if token.autolink}{token.text}{:else}{@render all(token.tokens, depth + 1)}{/if}
      </Link>
    {:else if token.type === 'image'}
      <!-- Loading it would be a request that the model composed. -->
      <Link href={token.href} label="">Image{token.text && `: ${token.text}`}</Link>
    {:else if token.type === 'escape'}
      {token.text}
    {:else if token.type === 'br'}
      <br />
    {:else if token.type === 'hr'}
      <hr />
    {:else if token.type !== 'space' && token.type !== 'def'}
      {token.raw}
    {/if}
  {/each}
{/snippet}

{@render all(tokens, 0)}
