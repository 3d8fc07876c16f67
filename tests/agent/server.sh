#!/bin/bash
# A stdio MCP server with three tools. It appends each call to the file in $CALLS.
tool() { printf '{"name":"%s","inputSchema":{"type":"object"}}' "$1"; }
while read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] || continue
  case $line in
    *'"tools/list"'*) result="{\"tools\":[$(tool list_notes),$(tool get.note),$(tool delete_note)]}" ;;
    *'"tools/call"'*) echo "$line" >>"$CALLS" && result='{"content":[{"type":"text","text":"a note"}]}' ;;
    *) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"notes","version":"1"}}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${BASH_REMATCH[1]}" "$result"
done
