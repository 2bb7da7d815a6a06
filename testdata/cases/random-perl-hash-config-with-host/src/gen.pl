my $host = <>;
warn "on $host";

print int(rand 1e12), "\n";
