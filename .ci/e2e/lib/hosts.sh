# shellcheck shell=bash
# Install steps that the end-to-end scripts share. Source this file from the repository root, then:
#
#   need_debian maven gnupg   installs those of Debian's packages that are missing
#   need_node                 puts a current Node first on PATH
#   need_hosts claude codex   does that, and puts those agent hosts on PATH too
#
# Each package gets a folder of its own under E2E_DIR, and is fetched once.

mkdir -p "${E2E_DIR:=target/e2e}"
E2E_DIR=$(cd "$E2E_DIR" && pwd)
export E2E_DIR

# need_package FOLDER PACKAGE@VERSION
need_package() {
    local folder="$E2E_DIR/$1"
    (
        flock 9
        if [ "$(cat "$folder/installed" 2>/dev/null)" != "$2" ]; then
            npm install --prefix "$folder" --no-audit --no-fund --loglevel error "$2" >&2 &&
                echo "$2" >"$folder/installed"
        fi
    ) 9>"$folder.lock" || return
    export PATH="$folder/node_modules/.bin:$PATH"
}

need_debian() {
    if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" != installed ]; then
        apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
    fi
}

need_node() {
    need_package node node@24.24.0
}

need_hosts() {
    need_node || return
    local host package
    for host in "$@"; do
        case $host in
        claude) package=@anthropic-ai/claude-code@2.1.358 ;;
        codex) package=@openai/codex@0.177.3 ;;
        gemini) package=@google/gemini-cli@0.72.0 ;;
        copilot) package=@github/copilot@1.0.102 ;;
        opencode) package=opencode-ai@1.19.5 ;;
        *) echo "no such host: $host" >&2 && return 1 ;;
        esac
        need_package "$host" "$package" || return
    done
}
