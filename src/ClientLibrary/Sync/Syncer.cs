using System.Runtime.CompilerServices;

namespace Cryptonite.Sync;

/// <summary>One sync: plans all of it, checks the deletions against their guards, deletes, and then
/// transfers.</summary>
internal abstract class Syncer(SyncScope scope)
{
    protected SyncScope Scope => scope;

    protected Outcome Outcome { get; } = new(scope);

    public async Task<SyncReport> RunAsync(CancellationToken cancellationToken)
    {
        if (scope.Options.MaxDelete < 0)
        {
            throw new InvalidInputException("the most that may be deleted is at least 0");
        }

        try
        {
            Survey survey =
                await GuardAsync(await SurveyAsync(scope.Options.Delete, cancellationToken), cancellationToken);
            await (scope.Options.DryRun ? ListAsync(survey, cancellationToken) : ApplyAsync(survey, cancellationToken));
            return Outcome.Report(survey.Findings);
        }
        finally
        {
            scope.Baseline.Save();
        }
    }

    protected abstract Planner NewPlanner(bool deleting);

    protected abstract Task DeleteAsync(List<Step> steps, CancellationToken cancellationToken);

    /// <summary>Makes every step that is not a deletion.</summary>
    protected abstract Task TransferAsync(IAsyncEnumerable<List<Step>> pages, CancellationToken cancellationToken);

    private async Task<Survey> SurveyAsync(bool deleting, CancellationToken cancellationToken)
    {
        Planner planner = NewPlanner(deleting);
        var survey = new Survey(planner.Findings, deleting);
        await foreach (List<Step> page in planner.StepsAsync(cancellationToken))
        {
            survey.Add(page, scope.Options.KeptSteps);
        }

        scope.Baseline.Save();
        return survey;
    }

    private async Task<Survey> GuardAsync(Survey survey, CancellationToken cancellationToken)
    {
        if (survey.Deletions == 0)
        {
            return survey;
        }

        if (survey.Findings.SourceIsIncomplete)
        {
            Survey harmless = await SurveyAsync(deleting: false, cancellationToken);
            harmless.Findings.Failures.Enqueue(new(string.Empty, new CryptoniteException(
                "nothing was deleted, since part of the source cannot be read", "make it readable, or exclude it")));
            return harmless;
        }

        return survey.Findings.SourceIsEmpty
            ? throw new ConflictException(
                "the source is empty, so the sync would delete everything; nothing was changed",
                "check that it is mounted; if the destination really should be emptied, delete its files yourself")
            : survey.Deletions > scope.Options.MaxDelete
            ? throw new ConflictException(
                $"{survey.Deletions} to delete is over the limit of {scope.Options.MaxDelete}; nothing was changed",
                "see which with --dry-run and no --max-delete")
            : survey;
    }

    private async Task ListAsync(Survey survey, CancellationToken cancellationToken)
    {
        var pages = DeletionsAsync(survey, cancellationToken).Concat(Transfers(survey, cancellationToken));
        await foreach (List<Step> page in pages)
        {
            page.ForEach(Outcome.Done);
        }
    }

    private async Task ApplyAsync(Survey survey, CancellationToken cancellationToken)
    {
        await foreach (List<Step> page in DeletionsAsync(survey, cancellationToken))
        {
            await DeleteAsync(page, cancellationToken);
        }

        if (survey.Steps > 0)
        {
            scope.Baseline.Save();
            Outcome.Tally.Expect(survey.Bytes);
            await TransferAsync(Transfers(survey, cancellationToken), cancellationToken);
        }
    }

    private async IAsyncEnumerable<List<Step>> DeletionsAsync(
        Survey survey, [EnumeratorCancellation] CancellationToken cancellationToken)
    {
        // A plan that is made again deletes no more than the guards have allowed.
        long left = survey.Deletions;
        await using var pages = Pages(survey, survey.Deleting, cancellationToken).GetAsyncEnumerator(cancellationToken);
        while (left > 0 && await pages.MoveNextAsync())
        {
            List<Step> page = [.. pages.Current.Where(step => step.Action == SyncAction.Delete)
                .Take((int)Math.Min(left, int.MaxValue))];
            left -= page.Count;
            yield return page;
        }
    }

    // Once the deletions are made, a new plan has no use for them.
    private IAsyncEnumerable<List<Step>> Transfers(Survey survey, CancellationToken cancellationToken) =>
        Pages(survey, survey.Deleting && scope.Options.DryRun, cancellationToken)
            .Select(page => page.FindAll(step => step.Action != SyncAction.Delete));

    private IAsyncEnumerable<List<Step>> Pages(Survey survey, bool deleting, CancellationToken cancellationToken) =>
        survey.Plan?.Chunk(4096).Select(page => page.ToList()).ToAsyncEnumerable()
            ?? ReplanAsync(survey, deleting, cancellationToken);

    // What has become a conflict or unreadable since the survey is left out of the new plan, and must be reported.
    private async IAsyncEnumerable<List<Step>> ReplanAsync(
        Survey survey, bool deleting, [EnumeratorCancellation] CancellationToken cancellationToken)
    {
        Planner planner = NewPlanner(deleting);
        await foreach (List<Step> page in planner.StepsAsync(cancellationToken))
        {
            yield return page;
        }

        HashSet<string> known = [.. survey.Findings.Failures.Select(failure => failure.Key)];
        foreach (KeyValuePair<string, Exception> failure in planner.Findings.Failures.Where(one => known.Add(one.Key)))
        {
            survey.Findings.Failures.Enqueue(failure);
        }
    }

    /// <summary>The totals of a whole plan, and the plan itself while it is short.</summary>
    private sealed record Survey(Findings Findings, bool Deleting)
    {
        public List<Step>? Plan { get; private set; } = [];

        public long Steps { get; private set; }

        public long Deletions { get; private set; }

        public long Bytes { get; private set; }

        public void Add(List<Step> page, int keptSteps)
        {
            Steps += page.Count;
            Deletions += page.Count(step => step.Action == SyncAction.Delete);
            Bytes += page.Sum(step => step.Bytes);
            Plan = Steps > keptSteps ? null : Plan;
            Plan?.AddRange(page);
        }
    }
}
