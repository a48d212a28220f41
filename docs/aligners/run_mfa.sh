# The Montreal Forced Aligner: INPUTS OUTPUTS SCRATCH DICTIONARY MODEL
export PATH="$PWD/envs/mfa/bin:$PATH" MFA_ROOT_DIR="$3/mfa"
exec mfa align "$1" "$4" "$5" "$2" --num_jobs 1 --quiet
