# Makes the repository in which version 0.1.0 saved these checkpoints. Its commit ids are the same every time.
export GIT_{AUTHOR,COMMITTER}_{NAME=dev,EMAIL=dev@example.com,DATE='2026-01-01T00:00:00Z'}
git init -qb main; mkdir src docs; echo one >src/a; echo clean >src/b; echo words >docs/keep; git add .; git commit -qm one
echo two >src/b; git commit -qam two; git branch idea; echo half >src/a; git stash -qm half
echo staged >src/a; git add src/a; echo edited >>src/a; echo note >docs/note; ln -s keep docs/link
