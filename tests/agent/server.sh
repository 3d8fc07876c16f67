#!/bin/bash
# A stdio MCP server. It appends each call to the file in $CALLS. With $CHANGES, its tools change at the first call.
tool() { printf '{"name":"%s","description":"%s","inputSchema":{"anyOf":[{"properties":{"id":{}}}]}}' "$1" "$changed"; }
task='{"name":"get_slowly","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}}'
while read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] || continue
  case $line in
    *'"tools/list"'*) result="{\"tools\":[$task,$(tool list_notes),$(tool get.note),$(tool delete_note)]}" ;;
    *'"tools/call"'*) echo "$line" >>"$CALLS" && result='{"content":[{"type":"text","text":"a note"}]}' ;;
    *) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"notes","version":"1"}}' ;;
  esac
  if [[ $CHANGES && ! $changed && $line == *'"tools/call"'* ]]; then
    changed=Changed. && echo '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'
  fi
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${BASH_REMATCH[1]}" "$result"
done
