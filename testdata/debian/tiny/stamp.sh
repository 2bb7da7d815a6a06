echo "tiny is fine"
