# Turns a page of Markdown into a shell script, in the page's order. These are run: each ```sh block,
# and each cutune command that is indented or in backticks. These have only their flags checked: a
# bare command, one with a placeholder such as FILE, and a block under <!-- not run: WHY -->.
function check(command) {
  gsub(/'/, "", command)
  print "check_flags '" command "'"
}

function take(command) {
  sub(/^build\//, "", command)
  if (command ~ /^cutune [a-z]+$/ || command ~ / [A-Z]+(\.[a-z.]+)?( |$)|\.\.\.|\[/) check(command)
  else print command
}

/^<!-- not run: .+ -->$/ { only_flags = 1 }
/^```/ {
  if (fence) only_flags = 0
  fence = fence ? "" : $0
  next
}
fence == "```sh" && !only_flags { print }
fence == "```sh" && only_flags && /^(build\/)?cutune / { check($0) }
fence { next }
/^    (build\/)?cutune / { take(substr($0, 5)) }
{
  # Backticks may close on a later line.
  while (gsub(/`/, "`") % 2 == 1 && (getline more) > 0) $0 = $0 " " more
  for (rest = $0; match(rest, /`(build\/)?cutune [^`]+`/); rest = substr(rest, RSTART + RLENGTH))
    take(substr(rest, RSTART + 1, RLENGTH - 2))
}
